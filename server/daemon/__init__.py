"""The resident engine: one process for a user and a project, which serves the fronts of `kartoteka/front`."""
