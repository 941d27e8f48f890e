"""`reconcile --pull-request`: a branch and a pull request for each cluster, kept in step with what discovery sees."""

import re
from dataclasses import replace
from functools import partial

from gitopsgen.declaration import cluster_names
from gitopsgen.errors import InputError, PublishError
from gitopsgen.formats import hostlist
from gitopsgen.logs import stage
from gitopsgen.plan.markdown_view import as_markdown, as_title
from gitopsgen.plan.text_view import commit_message
from gitopsgen.publish.checkout import Checkout, changes_between, generated_files
from gitopsgen.publish.forges import Forge, PullRequest, open_forge
from gitopsgen.publish.git.bot_branch import PREFIX, BotBranch, change_id
from gitopsgen.reconcile.fleet import attempt
from gitopsgen.reconcile.remote import BaseBranch, Remote
from gitopsgen.reconcile.run import Outcome, Proposal, Run, Scan, noted
from gitopsgen.settle import Forget

# The body names its change, since the branch of a closed pull request may be deleted.
_MARK = "<!-- gitopsgen change: {} -->"
_MARKED = re.compile(_MARK.format(r"(\w+)"))
_WITHDRAWN = "withdrawn"
_FORGOTTEN, _DROPPED = "Forget", "Drop-Retired"


def propose_fleet(checkout: Checkout, run: Run, remote: Remote) -> list[Outcome]:
    base = BaseBranch(checkout, remote)
    with checkout.work.exclusively(), open_forge(base.upstream, remote.api_url) as forge:
        # Listed before the fetch, so that a cluster added meanwhile cannot look gone.
        opened = forge.list_pull_requests()
        base.refresh()
        gone = _close_gone(opened, base, forge)
        wanted = [name for name in run.clusters if name not in {outcome.cluster for outcome in gone}]
        if gone and not wanted and (run.clusters or not cluster_names(base.tip)):
            return gone
        return base.deliver_each(wanted, lambda scan: _propose(scan, base, forge, run), run) + gone


def _close_gone(opened: list[PullRequest], base: BaseBranch, forge: Forge) -> list[Outcome]:
    """Whichever clusters the run names: a matrix has no job for one that is gone."""
    outcomes, present = [], cluster_names(base.tip)
    for pull in opened:
        name = pull.branch.removeprefix(PREFIX)
        is_ours = name != pull.branch and pull.base == base.upstream.base and _change_of(pull)
        if is_ours and name not in present:
            outcomes.append(attempt(name, partial(_close, name, pull, base, forge)))
    return outcomes


def _close(name: str, pull: PullRequest, base: BaseBranch, forge: Forge) -> Outcome:
    branch = BotBranch.fetch(base.upstream, name, base.tip)
    if branch.human_commit:
        return _stand_back(Outcome(name), branch, pull, forge)
    outcome = _withdraw(Outcome(name), pull, forge, "the cluster is gone")
    refusal = branch.delete()
    return noted(outcome, f"the branch {branch.name} stays: {refusal}") if refusal else outcome


def _propose(scan: Scan, base: BaseBranch, forge: Forge, run: Run) -> Outcome:
    scan = base.up_to_date(scan)
    name, paths, git = scan.cluster.name, scan.cluster.paths, base.checkout.git()
    pull = forge.find_pull_request(PREFIX + name)
    if pull and pull.base != base.upstream.base:
        raise PublishError(f"{pull.url} proposes this cluster for {pull.base}. Give that as --base, or close it.")
    branch = BotBranch.fetch(base.upstream, name, base.tip)
    proposal, remembered, notes = _with_earlier_flags(scan, base, run.forget, branch if pull else None)
    outcome = Outcome(name, proposal.plan, notes=(*notes, *base.notes(scan, proposal)))
    if pull and branch.human_commit:
        if run.forget != Forget():
            note = "what this run forgets or drops is not recorded. Ask again after the pull request is merged."
            outcome = noted(outcome, note)
        return _stand_back(outcome, branch, pull, forge)
    if not proposal.plan.has_changes:
        # The branch stays. Gitea acts on a deletion late, and would close a pull request that was opened meanwhile.
        return _withdraw(outcome, pull, forge, "the difference is gone") if pull else outcome

    change = _change(scan, base, proposal)
    last = None if pull else forge.last_closed_pull_request(branch.name, base.upstream.base)
    if last:
        if not last.merged and (_change_of(last) or branch.change) == change:
            return noted(outcome, f"{last.url} had this same change and was closed. Reopen it to go on.")
        if last.merged and branch.human_commit and base.upstream.find(last.head_ref) == branch.tip:
            # Squashed or rebased onto the base branch, so nobody's work is only here.
            branch = replace(branch, human_commit=None)
    if branch.human_commit:
        raise PublishError(
            f"the branch {branch.name} has a person's commit, {branch.human_commit[:10]}, and no open pull request. "
            "Merge or delete the branch to let gitopsgen go on."
        )

    # What an earlier pull request left is never reused: its commit may be on the base branch already.
    if last or branch.change != change or git.changed(str(branch.tip), str(base.tip.commit), [paths.declaration]):
        run.progress(name, "pushing")
        changes = changes_between(generated_files(base.tip, paths), proposal.files)
        with stage("push"):
            commit = branch.rebuild(base.tip, changes, commit_message(proposal.plan), change, remembered)
        outcome = replace(outcome, commit=commit, pushed=True)
    title, body = as_title(proposal.plan), f"{as_markdown(proposal.plan).rstrip()}\n\n{_MARK.format(change)}"
    pull = pull or forge.create_pull_request(branch.name, base.upstream.base, title, body)
    forge.update_pull_request(pull, title, body)
    return replace(outcome, pull_request=pull.url)


def _with_earlier_flags(
    scan: Scan, base: BaseBranch, asked: Forget, branch: BotBranch | None
) -> tuple[Proposal, dict[str, str], list[str]]:
    """A person's --forget stands while its pull request is open. Also returns what the new commit must remember."""
    earlier = branch.remembered if branch else {}
    try:
        carried = hostlist.expand(earlier[_FORGOTTEN]) if _FORGOTTEN in earlier else ()
    except hostlist.HostlistError as error:
        raise InputError(f"the nodes that the open pull request forgets: {error}. Close it, and run again.") from None
    kept = _unseen(scan).intersection(carried)
    forget = replace(asked, nodes=asked.nodes | kept)
    notes = [f"{hostlist.brief(kept)}: still forgotten, as the open pull request asks"] if kept - asked.nodes else []
    proposal = base.propose(scan, forget)
    if branch and _DROPPED in earlier and not asked.retired:
        # That word was given for the names of that change. Another change may retire names that Slurm still holds.
        dropping = base.propose(scan, replace(forget, retired=True))
        if _change(scan, base, dropping) == branch.change:
            proposal, forget = dropping, replace(forget, retired=True)
        else:
            notes.append("the change differs now, so retired names stay. To drop them, give --drop-retired again.")
    # --forget-missing is remembered as its nodes, or it would also take whichever go missing later.
    forgotten = _unseen(scan) if forget.missing else _unseen(scan) & forget.nodes
    remembered = {_FORGOTTEN: hostlist.fold(forgotten), _DROPPED: "yes" if forget.retired else ""}
    return proposal, {key: value for key, value in remembered.items() if value}, notes


def _unseen(scan: Scan) -> frozenset[str]:
    """The nodes that forgetting has an effect on."""
    lock, seen = scan.approved.lock, scan.observed
    held = (
        name
        for name, node in lock.nodes.items()
        if (node.group and name not in seen.paths)
        or (node.domain and name not in seen.domains)
        or (name not in seen.paths and name not in seen.domains)
    )
    unanswered = (set(lock.facts.get(key, ())).difference(answers) for key, answers in seen.facts.items())
    return frozenset(lock.released).union(held, *unanswered)


def _change(scan: Scan, base: BaseBranch, proposal: Proposal) -> str:
    return change_id(generated_files(base.tip, scan.cluster.paths), proposal.files)


def _change_of(pull: PullRequest) -> str | None:
    return next(reversed(_MARKED.findall(pull.body)), None)


def _withdraw(outcome: Outcome, pull: PullRequest, forge: Forge, reason: str) -> Outcome:
    """The mark changes with the state, so that this is never taken for a person's no."""
    body = f"Closed by gitopsgen: {reason}.\n\n{_MARKED.sub('', pull.body)}{_MARK.format(_WITHDRAWN)}"
    forge.close_pull_request(pull, body)
    return noted(outcome, f"closed {pull.url}, because {reason}")


def _stand_back(outcome: Outcome, branch: BotBranch, pull: PullRequest, forge: Forge) -> Outcome:
    text = (
        f"gitopsgen has stopped updating this pull request, because its branch has a person's commit, "
        f"{branch.human_commit}. It may no longer match the cluster. To let gitopsgen go on, merge it, or close it and "
        "delete the branch."
    )
    forge.comment_once(pull, text, "<!-- gitopsgen: stopped -->")
    note = f"{pull.url} is not updated: its branch has a person's commit, {str(branch.human_commit)[:10]}"
    return noted(replace(outcome, pull_request=pull.url), note)
