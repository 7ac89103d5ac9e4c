"""Makes a folder in which the programs run on any Linux, with copies of their libraries.

In a Python process these copies meet other builds of Arrow, DuckDB, OpenSSL and libstdc++. A file
name of its own gets each copy loaded. But the loader still binds its calls to any library that was
loaded globally, such as the Expat that Debian's Python links, and it shares C++'s "unique" symbols
among all libraries. So each symbol gets a name of its own too.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bundle import elf
from bundle.conda import BundleError, Environment, Package
from peers.install import run

GLIBC = (2, 28)
# glibc itself loads libgcc_s to end a thread, and a process can have only one unwinder.
SYSTEM_LIBRARIES = {
    *("ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libgcc_s.so.1", "libm.so.6"),
    *("libpthread.so.0", "libresolv.so.2", "librt.so.1", "libutil.so.1"),
}
SYSTEM_VERSIONS = ("GLIBC_", "GCC_")
ENTRY_POINTS = ("Lakepact", "PyInit_")  # These are looked up by name.
# auditwheel takes these version names for demands on the system's libstdc++, though ours has them.
# Each new name has the length and the ELF hash of the old one, so no table needs to change.
CXX_VERSIONS = {b"\0GLIBCXX_3.4": b"\0GKYBCXX_3.4", b"\0CXXABI_1.3": b"\0DHXABI_1.3"}

HOST_LIBRARY = "liblakepact-host.so"  # See host.cc.
CURL_CALLS = {"curl_easy_init": "LakepactCurlInit", "curl_easy_reset": "LakepactCurlReset"}
ORC_CALLS = {"getenv": "LakepactOrcGetenv"}

# The packages that are compiled into our own files, or whose data is copied.
OTHER_PACKAGES = [
    *("cli11", "indicators", "libboost-headers", "nanobind", "nlohmann_json"),
    *("ca-certificates", "tzdata"),
]


def private_name(library: str) -> str:
    return library.replace(".so", "-lakepact.so", 1)


class Runtime:
    def __init__(self, build: Path, environment: Environment, patchelf: Path) -> None:
        self._environment = environment
        self._patchelf = patchelf
        self._own = {
            "bin/lakepact": build / "bin/lakepact",
            "bin/lakepact-engine": build / "bin/lakepact-engine",
            "lib/liblakepact-patterns.so": build / "bin/liblakepact-patterns.so",
            f"lib/{HOST_LIBRARY}": build / "bundle" / HOST_LIBRARY,
        }
        self._libraries = self._closure(self._own.values())
        self._private_symbols = {
            symbol.name
            for name, file in self._libraries.items()
            if not self._is_replaceable(name)
            for symbol in elf.symbols(file)
            if symbol.is_defined
        }

    def packages(self) -> list[Package]:
        owners = [self._environment.owner(name) for name in self._libraries]
        return owners + [self._environment.packages[name] for name in OTHER_PACKAGES]

    def write(self, folder: Path) -> None:
        """Fills bin/, lib/ and share/. conda's libstdc++ looks for ../share/zoneinfo."""
        files = self._own | {f"lib/{private_name(n)}": f for n, f in self._libraries.items()}
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            jobs = [
                pool.submit(self.adopt, file, folder / name, folder / "lib")
                for name, file in files.items()
            ]
        for job in jobs:
            job.result()
        prefix = self._environment.prefix
        shutil.copytree(prefix / "share/zoneinfo", folder / "share/zoneinfo")
        shutil.copy(prefix / "ssl/cacert.pem", folder / "share")

    def adopt(self, source: Path, copy: Path, libraries: Path) -> None:
        """Copies a program or a library, and binds the copy to those in the folder `libraries`."""
        if (glibc := elf.needed_glibc(source)) > GLIBC:
            raise BundleError(f"{source} needs glibc {'.'.join(map(str, glibc))}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        run("strip", "--strip-unneeded", "-o", copy, source)
        copy.chmod(0o755)
        self._replace_strings(copy)
        if bundled := [name for name in elf.needed(source) if name not in SYSTEM_LIBRARIES]:
            self._rename_symbols(source, copy)
            self._relink(source, copy, bundled, libraries)
        elif source.name in self._libraries:
            self._rename_symbols(source, copy)
            run(self._patchelf, "--set-soname", copy.name, "--remove-rpath", copy)
        else:
            run(self._patchelf, "--remove-rpath", copy)

    def _closure(self, files: Iterable[Path]) -> dict[str, Path]:
        found: dict[str, Path] = {}
        pending = list(files)
        while pending:
            for name in set(elf.needed(pending.pop())) - SYSTEM_LIBRARIES - found.keys():
                found[name] = self._environment.prefix / "lib" / name
                pending.append(found[name])
        return found

    def _is_replaceable(self, library: str) -> bool:
        """The LGPL lets a user put in another build, which has the usual names."""
        return library in self._libraries and "LGPL" in self._environment.owner(library).licence

    def _replace_strings(self, file: Path) -> None:
        # OpenSSL and Kerberos load settings and plugins from the environment's path. On another
        # machine anyone might own that path, so it becomes one that cannot exist.
        prefix = os.fsencode(self._environment.prefix)
        content = file.read_bytes()
        for old, new in {prefix: b"/dev/null".ljust(len(prefix), b"/"), **CXX_VERSIONS}.items():
            content = content.replace(old, new)
        file.write_bytes(content)

    def _rename_symbols(self, source: Path, copy: Path) -> None:
        symbols = elf.symbols(source)
        owns_names = not self._is_replaceable(source.name)
        names = {
            symbol.name: f"{symbol.name}.lakepact"
            for symbol in symbols
            if (symbol.name in self._private_symbols or (symbol.is_defined and owns_names))
            and not symbol.version.startswith(SYSTEM_VERSIONS)
            and not symbol.name.startswith(ENTRY_POINTS)
        }
        calls = {HOST_LIBRARY: {}, "liborc.so": ORC_CALLS}.get(source.name, CURL_CALLS)
        redirected = [s.name for s in symbols if not s.is_defined and s.name in calls]
        if redirected:
            flags = [word for name in redirected for word in ("--clear-symbol-version", name)]
            run(self._patchelf, *flags, "--add-needed", HOST_LIBRARY, copy)
            names |= {name: calls[name] for name in redirected}
        with tempfile.NamedTemporaryFile("w") as pairs:
            pairs.writelines(f"{old} {new}\n" for old, new in names.items())
            pairs.flush()
            run(self._patchelf, "--rename-dynamic-symbols", pairs.name, copy)

    def _relink(self, source: Path, copy: Path, needed: list[str], libraries: Path) -> None:
        if missing := set(needed) - self._libraries.keys():
            raise BundleError(f"{source} needs {', '.join(missing)}, which the command does not")
        flags = [word for n in needed for word in ("--replace-needed", n, private_name(n))]
        if source.name in self._libraries:
            flags += ["--set-soname", copy.name]
        run(self._patchelf, *flags, copy)
        path = Path("$ORIGIN", os.path.relpath(libraries, copy.parent))
        # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH.
        run(self._patchelf, "--force-rpath", "--set-rpath", path, copy)
