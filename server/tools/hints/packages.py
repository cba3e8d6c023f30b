"""The wording of findings about installed packages."""

HINTS = {
    # An envelope has it as `data.package` instead.
    "package": "From {} {}.",
    "other_packages": "Also installed: {}.",
    "near_in_package": "{} has no {}. Nearest: {}.",
    "real_name": "{} has no {}; this is for {}.",
    "imported_from": 'It is imported from {}: add package="{}" for its definition.',
}
