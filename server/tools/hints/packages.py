"""The wording of findings about installed packages."""

HINTS = {
    # An envelope has it as `data.package` instead.
    "package": "From {} {}.",
    "editable_elsewhere": "It is an editable install, and only its metadata is here: its source is ignored, "
    "or needs --packages-in.",
    "no_version": "Its manifest is faulty or names no version.",
    "other_packages": "Also installed: {}.",
    "near_in_package": "{} has no {}. Nearest: {}.",
    "passed_on": "{} may be among what it re-exports: ask with package={}.",
    "real_name": "{} has no {}; this is for {}.",
    "imported_from": 'It is imported from {}: add package="{}" for its definition.',
}
