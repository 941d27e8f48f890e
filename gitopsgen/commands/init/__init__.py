"""A new declaration and, in a new fleet, the files around it. `init` makes one that works as written."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gitopsgen.commands.collisions import namesakes, uses_argocd
from gitopsgen.commands.init.inherited import OUTSIDE_KUBERNETES, Inherited
from gitopsgen.commands.init.pin import PIN, Pin, given_pin, has_extra, installed_pin
from gitopsgen.commands.init.stack_proposal import StackProposal, nodes_in, obstacles, propose_stack
from gitopsgen.commands.init.workflows import ci_files, installs_pin_as_written, likely_forge
from gitopsgen.commands.scontrol import Scontrol
from gitopsgen.declaration import cluster_names, parse_cluster
from gitopsgen.declaration.defaults import load_defaults
from gitopsgen.discovery import source_module
from gitopsgen.discovery.clients.kube_objects import Node, parse_saved
from gitopsgen.errors import DiscoveryError, InputError, suggestion
from gitopsgen.formats.git_url import GitUrl, is_repo_url
from gitopsgen.formats.labels import Label
from gitopsgen.formats.text import read_text
from gitopsgen.model.cluster import CLUSTER_NAME_RULE, CLUSTERS, Cluster, ClusterPaths, is_cluster_name
from gitopsgen.model.fleet_folder import AT_ROOT, FLEET_FILE, FleetFolder
from gitopsgen.model.spec.outputs.slurm import NEWEST_SLURM
from gitopsgen.model.spec.sources import SOURCES, options_of
from gitopsgen.outputs.templates import Templates
from gitopsgen.publish.checkout import RECIPES, TEMPLATES, fleet_recipes, fleet_templates
from gitopsgen.publish.git.repository import Repository
from gitopsgen.publish.work_tree import WorkTree
from gitopsgen.reconcile.finding import is_fleet, other_fleets

BOOTSTRAP = "bootstrap.yaml"
PLACEHOLDER_URL = "https://git.example.com/fleet.git"
_NO_TAKEOVER = "FailOnSharedResource=true"
_EXAMPLE_NODES = "r[01-02]n[01-04]"
_OUTPUTS = ("nfd", "slurm", "kwok")


class Scaffold:
    """A cluster that is about to be declared. Nothing is written before `write`."""

    def __init__(
        self,
        root: Path,
        name: str,
        repo_url: str | None,
        gitopsgen_url: str | None,
        labels: Sequence[Label] = (),
        forge: str | None = None,
    ) -> None:
        if not is_cluster_name(name):
            raise InputError(f'"{name}" is not {CLUSTER_NAME_RULE}')
        self._pin = None if gitopsgen_url is None else given_pin(gitopsgen_url)
        self.work, self._forge = WorkTree(root), forge
        self._repository = Repository.around(self.work.root)
        self._folder = self._repository.fleet_folder if self._repository else AT_ROOT
        self._root = WorkTree(self._repository.root) if self._repository else self.work
        self._check_place()
        self.paths, self.templates = ClusterPaths(name), Templates(fleet_templates(self.work))
        if self.work.read(self.paths.declaration) is not None:
            raise InputError(f"{self.paths.declaration} exists already. Edit it, or choose another name.")
        self._url = repo_url or _origin_url(self._repository)
        self.repo_url = self._url or PLACEHOLDER_URL
        self._defaults = load_defaults(self.work)
        self.inherited = Inherited(self._defaults.spec_for(dict(labels)))
        self.argocd_keys = self.inherited.argocd_keys(url_is_given=bool(repo_url))

    def parse(self, declaration: str) -> Cluster:
        return parse_cluster(declaration, self.paths.name, self._defaults)

    def _check_place(self) -> None:
        for above in (self.work.root, *self.work.root.parents)[: len(Path(self._folder.path).parts)]:
            if above.name in (CLUSTERS, TEMPLATES, RECIPES) and is_fleet(WorkTree(above.parent)):
                raise InputError(f"{above} belongs to the fleet in {above.parent}. Give --repo that, or a new folder.")

    def write(self, declaration: str, inputs: dict[str, str]) -> tuple[list[str], list[str]]:
        """The files that it wrote, and what is left for the user to do. The declaration must load."""
        paths, name, pin = self.paths, self.paths.name, self._pin
        files = {paths.declaration: declaration} | {f"{paths.folder}/{base}": text for base, text in inputs.items()}
        cluster = self.parse(declaration)
        extras = cluster.extras
        if self._folder.path:
            files[FLEET_FILE] = self.templates.render("init/gitopsgen.yaml.j2")
        about_place = list(namesakes(self.work, [name])) if cluster.spec.outputs.argocd else []
        is_new_fleet = not cluster_names(self.work)
        ci: dict[str, str] = {}
        if is_new_fleet or self._forge:
            forge = self._forge or likely_forge(self._url, self._root)
            ci, steps = ci_files(self.templates, self._root, self._folder, forge)
            about_place += steps
        if cluster.spec.outputs.argocd and (is_new_fleet or not uses_argocd(self.work)):
            files |= fleet_files(cluster, self.templates, self._folder, has_neighbours=bool(other_fleets(self.work)))
            about_place += self._bootstrap_steps(files[BOOTSTRAP])
        files |= {self._folder.from_top(path): text for path, text in ci.items()}
        if is_new_fleet:
            pin = pin or installed_pin()
            pin = pin and pin._replace(extras=extras)
            about_place += self._new_fleet_steps()
            files[PIN] = self.templates.render("init/requirements.txt.j2", pin=pin)
        from_root = self._folder.from_root
        new = {path: content for path, content in files.items() if self._root.read(from_root(path)) is None}
        if self._repository is None:
            Repository.create(new_folder(self.work.root))
        self._root.write({from_root(path): content for path, content in new.items()})

        steps = [
            *([_argocd_step(cluster, has_bootstrap=BOOTSTRAP in new)] if cluster.spec.outputs.argocd else []),
            f"Run `gitopsgen plan --cluster {name}` to see the topology. When it is right, commit these files; "
            "`gitopsgen reconcile` then commits the topology.",
        ]
        if self.inherited.spec:
            steps.insert(
                -1, f"The cluster takes defaults from {FLEET_FILE}. `gitopsgen query {name} spec --explain` shows them."
            )
        if self._url is None and self.argocd_keys and cluster.spec.outputs.argocd:
            where = " and ".join(path for path in (paths.declaration, BOOTSTRAP) if path in new)
            steps.insert(0, f"For Kubernetes: Argo CD needs a URL for this repository. Set repoURL in {where}.")
        if self._repository and self._repository.ignores(paths.declaration):
            steps.insert(-1, f"Git ignores {paths.declaration}, so it cannot be committed. Change .gitignore.")
        if PIN in new:
            steps.insert(-1, f"For CI: {_pin_step(pin)}")
        elif self._pin:
            steps.insert(-1, f"--gitopsgen-url is for a new fleet. To change this one's gitopsgen, edit {PIN}.")
        missing = [extra for extra in extras if not has_extra(self.work.read(PIN) or "", extra)]
        if missing and installs_pin_as_written(self._root, self._folder):
            steps.insert(-1, f"The workflows need a vendor's SDK: in {PIN}, write gitopsgen[{','.join(missing)}].")
        return list(new), [*about_place, *steps]

    def _bootstrap_steps(self, bootstrap: str) -> Iterator[str]:
        if self.work.read(BOOTSTRAP) not in (None, bootstrap):
            yield f"{BOOTSTRAP} exists, and was left as it is. Save this under another name:\n\n{bootstrap}"
        if self._folder.path and self._root_bootstrap_is_unguarded():
            yield (
                f"Add {_NO_TAKEOVER} to the syncOptions in {self._root.root / BOOTSTRAP}, and apply it again. "
                "Otherwise a cluster of that fleet can take over the Applications of a namesake in this one."
            )

    def _new_fleet_steps(self) -> Iterator[str]:
        if self._repository and self._folder.path:
            yield f"The fleet is the folder {self._folder.path} of the repository {self._repository.root}."
        elif self.work.root in Path.cwd().parents and not is_fleet(self.work):
            yield f"The fleet starts at the root of the repository, {self.work.root}. For a subfolder, give --repo."

    def _root_bootstrap_is_unguarded(self) -> bool:
        """It was written when its fleet was the only one."""
        text = self._root.read(BOOTSTRAP) if is_fleet(self._root) else None
        return text is not None and _NO_TAKEOVER not in text


def init_cluster(
    root: Path,
    name: str,
    source: str,
    files: Sequence[Path],
    nodes: str | None,
    repo_url: str | None,
    gitopsgen_url: str | None = None,
    node_list: Path | None = None,
    labels: Sequence[Label] = (),
    forge: str | None = None,
    chosen_outputs: Sequence[str] = (),
) -> tuple[list[str], list[str]]:
    """The files that it wrote, and what is left for the user to do."""
    if source not in SOURCES:
        raise InputError(f'unknown source "{source}"{suggestion(source, SOURCES)}')
    if nodes and node_list:
        raise InputError("--nodes and --node-list each give the inventory. Choose one.")
    scaffold = Scaffold(root, name, repo_url, gitopsgen_url, labels, forge)
    inherited = scaffold.inherited
    if options_of(source).reads_node_names:
        if files:
            raise InputError(f"the source {source} reads no file. Give the nodes with --nodes or --node-list.")
        nodes = nodes or (None if node_list or inherited.spec.get("inventory") else _EXAMPLE_NODES)
    inputs: dict[str, str] = {}
    replies = list(dict.fromkeys(_add_input(file, inputs, scaffold) for file in files))
    inherits_source, example = inherited.has_source(source, replies), options_of(source).example_file
    if example and not files and (not inherits_source or inherited.has_source(source, [example])):
        replies, inputs = [example], {example: scaffold.templates.render(f"init/{example}.j2")}
    reply = replies[0] if len(replies) == 1 else None
    inventory, listed = None, []
    if node_list:
        inventory = _add_input(node_list, inputs, scaffold)
        if not (listed := parse_saved(Node, inputs[inventory], str(node_list))):
            raise InputError(f"{node_list} lists no Node. Check which cluster `kubectl get nodes -o json` asks.")
    elif reply and not nodes and (listed := nodes_in(inputs[reply])):
        inventory = reply
    plugin = _slurm_plugin(source, (inputs[base] for base in replies), listed)
    usual = [] if inherited.chooses_outputs else [one for one in _OUTPUTS if one not in inherited.outputs]
    outputs = [one for one in chosen_outputs or usual if one not in inherited.turned_on]
    has_kubernetes = bool(listed) or inherited.has_kubernetes or not OUTSIDE_KUBERNETES.issuperset(outputs)
    version = _slurm_version() if "slurm" in outputs else None

    def declaration(stack: StackProposal | None) -> str:
        choices = {"name": name, "source": source, "file": reply or replies, "nodes": nodes, "node_list": inventory}
        return scaffold.templates.render(
            "init/cluster.yaml.j2",
            **choices,
            plugin=plugin,
            slurm_version=version,
            stack=stack,
            repo_url=scaffold.repo_url,
            labels=dict(labels),
            has_defaults=bool(inherited.spec),
            inherits_inventory=bool(inherited.spec.get("inventory")),
            inherits_source=inherits_source,
            outputs=outputs,
            argocd_keys=scaffold.argocd_keys if has_kubernetes else (),
        )

    stack = propose_stack(listed) if listed else None
    if stack and inherited.spec.get("stack"):
        criteria = inherited.stack_criteria(stack.criteria)
        stack = stack._replace(criteria=criteria) if criteria else None
    if stack and not stack.obstacles:
        cluster = scaffold.parse(declaration(stack))
        stack = stack._replace(obstacles=obstacles(cluster, fleet_recipes(scaffold.work), listed))
    written, steps = scaffold.write(declaration(stack), inputs)
    if nodes is _EXAMPLE_NODES:
        steps.insert(0, f"The nodes {nodes} are an example. Write the cluster's own in {scaffold.paths.declaration}.")
    if "slurm" in outputs:
        steps.insert(0, f"For Slurm: {_slurm_step(version, plugin, scaffold.paths)}")
    elif plugin == "topology/block":
        steps.insert(0, 'This source shows domains and no switch, so Slurm would need "plugin: topology/block".')
    if inherited.spec.get("discovery") and not inherits_source:
        steps.insert(0, f'"discovery" in {scaffold.paths.declaration} replaces the whole list of {FLEET_FILE}.')
    return written, [_stack_step(stack, scaffold.paths), *steps] if stack else steps


def _slurm_plugin(source: str, replies: Iterable[str], nodes: Sequence[Node]) -> str:
    """Blocks for a source that shows no switch, since a tree would then place no node."""
    shows_only_domains = getattr(source_module(source), "shows_only_domains", None)
    return "topology/block" if shows_only_domains and shows_only_domains(replies, nodes) else "topology/tree"


def _slurm_version() -> str | None:
    try:
        # It answers at once, unless it waits for a slurm.conf that is not there.
        return Scontrol(seconds=5).release()
    except DiscoveryError:
        return None


def _slurm_step(version: str | None, plugin: str, paths: ClusterPaths) -> str:
    where = f'"version" under "slurm" in {paths.declaration}'
    if version is None:
        return f"Slurm {NEWEST_SLURM} is assumed, since no scontrol here tells its version. For another, set {where}."
    step = f"The scontrol here is Slurm {version}. If the cluster runs another release, change {where}."
    if plugin == "topology/block" and version < "24.05":
        step += " This source gives blocks, which need Slurm 24.05 or later, so `plan` will refuse them until then."
    return step


def _stack_step(stack: StackProposal, paths: ClusterPaths) -> str:
    if stack.obstacles:
        return f'"stack" is commented out in {paths.declaration}, because {stack.obstacles[0].rstrip(".")}.'
    criteria = ", ".join(stack.criteria.values())
    return f'The Nodes show {criteria}. Review "stack" in {paths.declaration}: Argo CD will install what it chooses.'


def _argocd_step(cluster: Cluster, *, has_bootstrap: bool) -> str:
    add = f"argocd cluster add CONTEXT --name {cluster.name}"
    needs = f"For Kubernetes: Give Argo CD this repository, and the cluster with `{add}`."
    if cluster.spec.outputs.nfd and not cluster.spec.stack:
        needs += " The cluster needs Node Feature Discovery, with its CRDs."
    if has_bootstrap:
        needs += f" Once the topology is pushed, run `kubectl apply --server-side -f {BOOTSTRAP}` where Argo CD runs."
    return needs


def _pin_step(pin: Pin | None) -> str:
    if pin:
        return " ".join([f"The workflows install `{pin.requirement}`.", *pin.doubts])
    return (
        f"This gitopsgen does not come from a Git remote, so the workflows fail until {PIN} has the line "
        "`gitopsgen @ git+https://HOST/OWNER/gitopsgen.git@COMMIT`, with your copy's URL and commit."
    )


def new_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    return folder


def fleet_files(
    cluster: Cluster, templates: Templates, folder: FleetFolder = AT_ROOT, *, has_neighbours: bool = False
) -> dict[str, str]:
    """What a fleet needs once. They belong to its people from then on."""
    if not (argocd := cluster.spec.outputs.argocd):
        return {}
    values = {"argocd": argocd, "fleet": folder, "has_neighbours": has_neighbours}
    return {BOOTSTRAP: templates.render("argocd/bootstrap.yaml.j2", **values)}


def _add_input(file: Path, inputs: dict[str, str], scaffold: Scaffold) -> str:
    """Its name among `inputs`. They lie beside the declaration, so that a fresh clone has them."""
    work, paths = scaffold.work, scaffold.paths
    beside = work.root / paths.folder / file
    text = read_text(beside if not file.exists() and beside.exists() else file, str(file))
    path = f"{paths.folder}/{file.name}"
    is_ours = path in (paths.declaration, *paths.owned)
    if is_ours or work.read(path) not in (None, text) or inputs.setdefault(file.name, text) != text:
        raise InputError(f"{path} is taken. Give {file} another name.")
    return file.name


def _origin_url(repository: Repository | None) -> str | None:
    url = GitUrl.parse((repository and repository.ask("config", "remote.origin.url")) or "")
    return str(url) if url.scheme != "file" and is_repo_url(str(url)) else None
