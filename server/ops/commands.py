"""From a caller's command line to a finished process."""

from collections.abc import Sequence

from server.call import Call
from server.ops.allowlist import find_rule, load_allowlist
from server.ops.arguments import ArgumentChecker
from server.ops.git import git_launch
from server.ops.paths import Paths
from server.ops.process import Finished, Launch, run
from server.ops.programs import program_line, project_environment


def run_allowed(call: Call, line: Sequence[str]) -> Finished:
    allowlist, paths = load_allowlist(call.settings.commands), Paths(call.settings)
    words = find_rule(allowlist, line)
    rule = allowlist[words]
    checker = ArgumentChecker(words, rule, paths)
    arguments = [*rule.always, *checker.check(line[len(words) :])]
    if words[0] == "git":
        return run(call, git_launch(call, rule, [*words[1:], *arguments], checker.revisions, paths))
    environment = project_environment(paths.root, rule)
    start = program_line(paths.root, words, environment)
    return run(call, Launch([*start, *arguments], environment, rule.seconds))
