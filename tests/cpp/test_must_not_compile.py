"""Misuse is stopped by the compiler. All cases share one translation unit, each on a line of its own."""
import re

from harness import SOURCE, run

PRELUDE = """#include <mpimgr/mpimgr.hpp>
#include <map>
struct Plain { int a; };
struct Linked { int* next; };
MPIMGR_STRUCT(Linked, next);
struct Partial { int a, b; };
MPIMGR_STRUCT(Partial, a);
using World = const mpimgr::Comm&;
"""
# What the compiler must say of each.
MISUSES = {
    "int* p = nullptr; return w.same_on_all_ranks(p);": "no matching",
    "return w.same_on_all_ranks(std::vector<const char*>());": "no matching",
    "return w.same_on_all_ranks(Plain{});": "no matching",
    "return w.same_on_all_ranks(Linked{});": "not a pointer",
    "return w.same_on_all_ranks(Partial{});": "structured binding",
    "double* p = nullptr; w.send(p, 0);": "this type is not flat",
    "w.send(std::map<int, int>(), 0);": "include <mpimgr/cereal.hpp>",
    'w.send("text", 0);': "a string literal",
    "std::vector<int> out; w.allreduce(std::vector<float>(), out, mpimgr::sum);": "element types differ",
    "w.allreduce(1, std::vector<int>(1), mpimgr::sum);": "no matching",
    "int out = 0; return w.iallreduce(1, out, mpimgr::sum);": "no matching",
    "int a[2]; return w.allgather(mpimgr::Typed(a, MPIMGR_INT32));": "a Typed goes through",
    "return w.isend(mpimgr::Typed(std::vector<int>(1), MPIMGR_INT32), 0);": "deduction failed",
    "return w.allreduce(std::vector<std::string>(), mpimgr::sum);": "no matching",
    "mpimgr::Comm copy = w;": "deleted",
}
GOOD = """
    w.bcast(*new std::vector<std::vector<std::string>>, 0);
    return w.same_on_all_ranks(std::vector<std::pair<int, double>>());
"""
# What release 1.0.0 took, and a new overload or member could make ambiguous.
RELEASED = """
    std::vector<double> v;
    std::int64_t* n = nullptr;
    const auto [counts, displacements] = mpimgr::Slices();
    mpimgr::Pending<int> one = w.irecv<int>(0, 1);
    mpimgr::Request sending = w.isend<std::vector<double>&>(v, 0);
    v = w.allreduce(v, [k = 0](auto a, auto b) mutable { return a + b + k; });
    v = w.scatterv(w.reduce_scatterv(v, {n, 2}, mpimgr::sum), {counts, {n, 2}}, 0);
    v = mpimgr::Matrix<double>(nullptr).multiply({{1.0, 2.0}});
    return mpimgr::Exchange(w, mpimgr::Partition::from_sizes({n, 2}), {n, displacements.size()});
"""


def compile_bodies(bodies, folder, status):
    source = folder / "use.cpp"
    source.write_text(PRELUDE + "".join(f"auto use{k}(World w) {{ {body} }}\n" for k, body in enumerate(bodies)))
    return run("g++", "-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic",
               "-Wshadow", f"-I{SOURCE}/include", source, env={"LC_ALL": "C"}, status=status).stderr


def test_proper_use_compiles_without_a_warning(tmp_path):
    assert compile_bodies([GOOD, RELEASED], tmp_path, 0) == ""


def test_each_misuse_is_refused_with_its_reason(tmp_path):
    # GCC names the user's line before the error that it leads to.
    reasons, line = {}, None
    for text in compile_bodies(MISUSES, tmp_path, 1).splitlines():
        place = re.search(r"use\.cpp:(\d+):\d+: +(required from here|error)", text)
        if place and int(place[1]) > PRELUDE.count("\n"):
            line = int(place[1]) - PRELUDE.count("\n") - 1
        if "error" in text:
            reasons[line] = reasons.get(line, "") + text
    for k, (body, reason) in enumerate(MISUSES.items()):
        assert reason in reasons.get(k, ""), body


def test_an_older_standard_is_refused_in_one_line(tmp_path):
    (tmp_path / "use.cpp").write_text("#include <mpimgr/mpimgr.hpp>\n")
    errors = run("g++", "-std=c++17", "-fsyntax-only", f"-I{SOURCE}/include", tmp_path / "use.cpp", status=1).stderr
    assert errors.count("error:") == 1 and "needs C++20" in errors
