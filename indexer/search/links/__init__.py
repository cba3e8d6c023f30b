"""Where each link leads among the files that a role knows of. The disk is never asked."""
