"""The wording of findings about links between documents."""

HINTS = {
    "no_links": "There is no such link in {:page}.",
    "links_not_read": "Its own links are not read: only those of Markdown, HTML and reStructuredText are.",
    "links_unread": "The links and anchors of {:page} are left out, as too large or damaged: {}.",
    "labels_elsewhere": "A label that is missing here may be of another project, by intersphinx.",
}
