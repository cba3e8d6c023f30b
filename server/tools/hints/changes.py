"""The wording of findings about a branch's changes."""

HINTS = {
    "no_changes_there": "Nothing has changed there. For all that has, leave out path.",
    "no_changes": "Nothing has changed. For earlier commits, give a base such as HEAD~1.",
    "no_commits": "There is no commit yet{}, so every file is new.",
    "no_main_branch": "No branch is named main, master, trunk or develop{}, so only uncommitted work counts. "
    "Give a base for more.",
    "unrelated_main_branch": "The main branch shares no history with this one{}, so only uncommitted work "
    "counts. Give a base, or deepen a shallow clone.",
    "roots_without_base": "Left out, as no repository or without that base: {}.",
    "repositories_left_out": "Left out, as a repository whose files the base does not have: {}.",
    "changes_flawed": "A new syntax error may distort the symbols of {}.",
    "changes_lacking": "This clone lacks the old text of {}, so symbols are missing. "
    "`git diff BASE` fetches it.",
    "only_comments": "Only comments changed in {}.",
    "reaches_further": "The change is used widely, so further tests may reach it.",
    "more_changes": "On later pages: {:%(value)s under %(key)s}.",
}
