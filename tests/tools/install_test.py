"""Installs and packages the build, and uses the result as an outsider would, by the manual."""

import json
import os
import re
import shlex
import shutil
import subprocess

from command import ROOT
from manual import blocks
from server_support import Server, ServerTest

BUILD = os.environ["MUSTER_BUILD"]
PREAMBLE = """
cmake_minimum_required(VERSION 3.25)
project(Outside CXX)
add_executable(backend main.cpp)
"""
WITHOUT_THE_SERVERS_LIBRARIES = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
    for name in "absl CLI11 fmt mimalloc nlohmann_json OpenSSL PkgConfig spdlog utf8cpp".split()
]
WITH_EVERY_LIBRARY = """
#include <iostream>
#include <muster/client.hpp>
#include <muster/game_server.hpp>
#include <muster/rules_toml.hpp>
int main(int, char** arguments) {
  auto client = muster::Client::connect({.address = arguments[1]}).value();
  std::cout << client.call(muster::wire::GetStatus{}).value().modes.size() << ' '
            << muster::parse_rules("[modes.duel]").value().modes[0].name << ' '
            << muster::GameServer{{.controller = arguments[1]}}.is_finished();
}
"""


class InstallTest(ServerTest):
    def run_program(self, *command, **options):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def build_backend(self, cmake_code, source, *options):
        self.write("CMakeLists.txt", PREAMBLE + cmake_code)
        self.write("main.cpp", source)
        self.run_program("cmake", "-GNinja", "-S.", "-Bout", *options)
        self.run_program("cmake", "--build", "out")
        return self.folder / "out" / "backend"

    def assert_the_core_suffices(self, way, *options):
        [recipe] = [each.code for each in blocks("cmake", "embedding.md") if way in each.code]
        [example] = blocks("cpp", "embedding.md")
        backend = self.build_backend(recipe, example.code, *WITHOUT_THE_SERVERS_LIBRARIES, *options)
        self.assertEqual(self.run_program(backend), "1500 plays 1540\n")
        needed = re.findall(r"NEEDED +lib([^.]+)", self.run_program("objdump", "-p", backend))
        self.assertEqual(set(needed) - {"c", "m", "gcc_s", "stdc++"}, {"tbb"})


class Installed(InstallTest):
    def setUp(self):
        super().setUp()
        # It is moved, so that nothing can rely on where it was put.
        self.run_program("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")

    def test_an_outside_project_needs_only_the_core(self):
        self.assert_the_core_suffices("find_package", f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_the_other_libraries_link_and_run(self):
        backend = self.build_backend(
            "find_package(Muster 0.1 REQUIRED COMPONENTS toml client game_server)\n"
            "target_link_libraries(backend Muster::toml Muster::client Muster::game_server)",
            WITH_EVERY_LIBRARY, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertEqual(self.run_program(backend, self.serve().address), "2 duel 0")

    def test_the_c_library_serves_c_go_and_csharp(self):
        examples, libraries = ROOT / "tools" / "examples", self.prefix / "lib"
        self.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.25)
            project(Outside C)
            find_package(Muster REQUIRED COMPONENTS c)
            add_executable(duel {examples}/c/duel.c)
            target_compile_options(duel PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Werror)
            target_link_libraries(duel Muster::c)""")
        self.run_program("cmake", "-GNinja", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.run_program("cmake", "--build", "out")
        self.run_program("mcs", "-unsafe", "-warnaserror", "-out:Duel.exe",
                         examples / "csharp" / "Duel.cs")
        variables = os.environ | dict(
            LD_LIBRARY_PATH=libraries, CGO_CFLAGS=f"-I{self.prefix}/include", GOPROXY="off",
            CGO_LDFLAGS=f"-L{libraries}", GOCACHE=self.folder / "go", GOPATH=self.folder / "gopath")
        self.run_program("go", "vet", examples / "go" / "duel.go", env=variables)
        for command in ["out/duel"], ["go", "run", examples / "go/duel.go"], ["mono", "Duel.exe"]:
            seats = re.findall(r"(\w+) plays duel in team (\d)\n",
                               self.run_program(*command, env=variables))
            self.assertEqual(list(map(sorted, zip(*seats))), [["ann", "bo"], ["0", "1"]], command)

        symbols = self.run_program("nm", "-D", "--defined-only", libraries / "libmuster.so")
        header = (self.prefix / "include" / "muster" / "muster.h").read_text()
        self.assertEqual(set(re.findall(r" [^A] (\w+)", symbols)),
                         set(re.findall(r"(muster_\w+)\(", header)))

    def test_the_command_needs_nothing_of_the_checkout(self):
        muster = self.prefix / "bin" / "muster"
        for path in muster, *self.prefix.rglob("*.cmake"):
            self.assertFalse(bytes(ROOT) + b"/" in path.read_bytes(), path)
        totals = self.run_program(muster, "demo", "--json", "--game-seconds", "2", env={})
        self.assertEqual(json.loads(totals)["games_finished"], 4)
        self.run_program(muster, "simulate", "--sample", "50", "--report", "report.html",
                         "--config", self.prefix / "share" / "muster" / "rules" / "duel.toml")


class Fetched(InstallTest):
    def test_an_outside_project_builds_the_core_from_git(self):
        origin = self.folder / "origin"
        shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".git", "build"))
        for step in "init -q -b main", "add .", "commit -q -m Muster":
            self.run_program("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=",
                             "-c", "commit.gpgsign=false", *step.split())
        self.assert_the_core_suffices("FetchContent", f"-DMUSTER_GIT_URL={origin.as_uri()}",
                                      "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0")


class Packaged(InstallTest):
    def test_the_packages_hold_a_service_that_starts(self):
        self.run_program("cpack", "--config", f"{BUILD}/CPackConfig.cmake", "-B", self.folder)
        [command], [library] = (self.folder.glob(f"{name}_*.deb")
                                for name in ("muster", "libmuster-dev"))
        self.assertIn("libsqlite3", self.run_program("dpkg-deb", "--field", command, "Depends"))
        self.assertEqual(self.run_program("dpkg-deb", "--field", library, "Depends"),
                         "libtbb-dev\n")
        self.assertIn("/MusterConfig.cmake", self.run_program("dpkg-deb", "--contents", library))
        self.run_program("dpkg-deb", "--extract", command, "root")

        unit = (self.folder / "root/usr/lib/systemd/system/muster.service").read_text()
        self.assertIn("\nExecStart=muster serve $MUSTER_OPTIONS\n", unit)
        for line in "KillMode=process", "OOMPolicy=continue", "StartLimitIntervalSec=0":
            self.assertIn(line, unit.splitlines())
        words = shlex.split(re.search('"MUSTER_OPTIONS=(.*)"', unit)[1])
        flags = {name[2:]: value for name, value in zip(words[::2], words[1::2])}
        self.assertEqual(flags["data"], "/var/lib/muster")
        flags |= dict(data="state", http="127.0.0.1:0", listen="127.0.0.1:0")
        server = Server(self.folder, flags, {}, (), self.folder / "root/usr/bin/muster")
        self.addCleanup(server.stop)
        self.assertEqual(server.get("/readyz"), (200, "ok\n"))
