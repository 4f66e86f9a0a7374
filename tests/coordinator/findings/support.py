"""A change is made in a real repository, and asked about as a user would."""

import wherefix


def findings(repo, before, edits, kind=None):
    """Commit some files, and edit them. An edit is a pair to replace, a new text, or None to delete."""
    if before:
        repo.commit("Start", before)
    repo.write({path: edited(before.get(path), edit) for path, edit in edits.items()})
    result = wherefix.locate("", repo=repo.path, diff_base="HEAD", executor="local")
    return [finding for finding in result.findings if kind in (None, finding.kind)]


def edited(text, edit):
    if not isinstance(edit, tuple):
        return edit
    assert edit[0] in text
    return text.replace(*edit)


def places(found):
    return [f"{finding.level} {finding.path}:{finding.line}" for finding in found]
