"""The allow-list and the command runner behind the ops toolset."""
