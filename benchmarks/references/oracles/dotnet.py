"""Builds and runs Oracle.cs with the compiler and the Roslyn libraries of an installed .NET SDK."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def newest(option: str, prefix: str = "") -> tuple[str, Path]:
    listed = subprocess.run(["dotnet", option], capture_output=True, text=True, check=True).stdout
    version, folder = re.findall(rf"(?m)^{prefix}(\S+) \[(.*)\]", listed)[-1]
    return version, Path(folder, version)


def main() -> None:
    roslyn = newest("--list-sdks")[1] / "Roslyn" / "bincore"
    version, runtime = newest("--list-runtimes", "Microsoft.NETCore.App ")
    with tempfile.TemporaryDirectory() as scratch:
        program, names = (
            Path(scratch, "Oracle.dll"),
            ("Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"),
        )
        libraries = [shutil.copy(roslyn / name, scratch) for name in names]
        libraries += [path for path in runtime.glob("System*.dll") if "Native" not in path.name]
        compiler = ["dotnet", roslyn / "csc.dll", "-nologo", "-warn:0", f"-out:{program}"]
        source = Path(__file__).with_name("Oracle.cs")
        subprocess.run(
            [*compiler, *(f"-r:{each}" for each in libraries), source], stdout=sys.stderr, check=True
        )
        framework = {"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": version}}}
        program.with_suffix(".runtimeconfig.json").write_text(json.dumps(framework), encoding="utf-8")
        subprocess.run(["dotnet", program], check=True)


if __name__ == "__main__":
    main()
