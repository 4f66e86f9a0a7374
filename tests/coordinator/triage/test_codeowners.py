"""The cases are those of GitHub's "About code owners" and GitLab's "Syntax of CODEOWNERS file"."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordinator.triage.codeowners import parse_codeowners, place_of

GITHUB = """
# A comment @nobody
*       @all1 @all2
*.js    @js #An inline comment @nobody
*.go docs@example.com
*.txt @org/team
/build/logs/ @build
docs/* @shallow
apps/ @apps
/scripts/ @one @two
**/logs @logs
/apps/github
/apps/other @other
app/[id]/ @route
!keep.js @nobody
broken.js not-an-owner
"""
GITLAB = r"""
* @admin
!pom.xml
\#pound.rb @pound
path\ with\ spaces/ @spaces
/config/ @@maintainer

[README Owners]
README.md @user1 @user2
internal/README.md @user4

^[README other owners]
README.md @user3

[Database][2] @database @ana
model/db/
model/db/setup.md @docs

[Ruby]
*.rb @ruby
!/config/**/*.rb
/config/routes.rb @ops

[Docs]
/docs/*.md @flat # and @commented
/docs/*/index.* @one-deep
[DOCS]
/docs/**/deep.md @deep
/docs/last.md @last
/docs/unowned.md
"""


@pytest.mark.parametrize(
    ("path", "owners"),
    [
        ("main.c", "@all1 @all2"),
        ("web/a.js", "@js"),
        ("web/A.JS", "@all1 @all2"),
        ("a.go", "docs@example.com"),
        ("a.txt", "@org/team"),
        ("build/logs/x/a.js", "@logs"),
        ("docs/start.md", "@shallow"),
        ("docs/build/trouble.md", "@all1 @all2"),
        ("web/docs/start.md", "@all1 @all2"),
        ("deep/apps/a/b.c", "@apps"),
        ("scripts/a/b.c", "@one @two"),
        ("web/scripts/b.c", "@all1 @all2"),
        ("deeply/nested/logs/a.c", "@logs"),
        ("apps/github/a.c", ""),
        ("apps/other/a.c", "@other"),
        ("app/[id]/page.c", "@route"),
        ("app/i/page.c", "@all1 @all2"),
        ("keep.js", "@js"),
        ("broken.js", "@js"),
    ],
)
def test_github(path, owners):
    for text in (GITHUB, GITHUB.replace("\n", "\r\n")):
        assert parse_codeowners(text, ".github/CODEOWNERS").of(path) == owners.split()


@pytest.mark.parametrize(
    ("path", "owners"),
    [
        ("README.md", "@admin @user1 @user2 @user3"),
        ("internal/README.md", "@admin @user4 @user3"),
        ("app/internal/README.md", "@admin @user4 @user3"),
        ("lib/pom.xml", ""),
        ("#pound.rb", "@pound @ruby"),
        ("path with spaces/a.c", "@spaces"),
        ("model/db/a.sql", "@admin @database @ana"),
        ("model/db/setup.md", "@admin @docs"),
        ("config/routes.rb", "@@maintainer"),
        ("docs/a.md", "@admin @flat @commented"),
        ("docs/api/a.md", "@admin"),
        ("docs/api/index.html", "@admin @one-deep"),
        ("docs/a/b/deep.md", "@admin @deep"),
        ("docs/last.md", "@admin @last"),
        ("docs/unowned.md", "@admin"),
    ],
)
def test_gitlab(path, owners):
    for place in (".gitlab/CODEOWNERS", "CODEOWNERS"):
        assert parse_codeowners(GITLAB, place).of(path) == owners.split()


def test_the_first_place_counts():
    assert place_of({"docs/CODEOWNERS", "CODEOWNERS", ".github/CODEOWNERS"}) == ".github/CODEOWNERS"
    assert place_of({"docs/CODEOWNERS", ".gitlab/CODEOWNERS"}) == "docs/CODEOWNERS"
    assert place_of({"src/CODEOWNERS"}) is None


@given(st.text("a*/[]!^\\#@ ?-\n", max_size=40), st.booleans())
def test_any_text_names_only_its_own_owners(text, uses_gitlab):
    assert all(owner in text for owner in parse_codeowners(text, "CODEOWNERS", uses_gitlab).of("a/a"))
