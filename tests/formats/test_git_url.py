import pytest

from gitopsgen.formats.git_url import GitUrl, is_repo_url


@pytest.mark.parametrize(
    ("text", "host", "long_form"),
    [
        ("https://Git.example.com:8443/a/b.git", "git.example.com", "https://Git.example.com:8443/a/b.git"),
        ("https://hush@example.com/a", "example.com", "https://example.com/a"),
        ("http://me:hush@hush@example.com/a", "example.com", "http://example.com/a"),
        ("ssh://git:hush@[::1]:22/a", "[::1]", "ssh://git@[::1]:22/a"),
        ("git@example.com:a/b.git", "example.com", "ssh://git@example.com/a/b.git"),
        ("git:hush@example.com:/a", "example.com", "ssh://git@example.com/a"),
        ("example.com:a", "example.com", "ssh://example.com/a"),
        ("file:///srv/a.git", "", "file:///srv/a.git"),
        ("../a:b", "", "../a:b"),
        ("", "", ""),
    ],
)
def test_each_form_gives_its_host_and_loses_its_credentials(text, host, long_form):
    url = GitUrl.parse(text)
    assert (url.host, str(url.long_form())) == (host, long_form)
    assert "hush" not in f"{url} {url!r}"


@pytest.mark.parametrize("text", ["https://h/a.git", "file:///srv/a", "ssh://git@h:22/a", "ssh://h/a", "git@h:a/b"])
def test_argo_cd_may_get_a_url_without_credentials(text):
    assert is_repo_url(text)


@pytest.mark.parametrize(
    "text", ["https://t@h/a", "https://me:a/b@h/a", "ssh://git:pw@h/a", "h:a", "git@h:", "/srv/a", "https://h/a\n", ""]
)
def test_argo_cd_gets_no_credentials_and_no_path(text):
    assert not is_repo_url(text)
