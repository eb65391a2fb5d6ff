"""The Fortran procedure that a !wrap line asks for, from the annotated C declaration.

    !wrap NAME(ARGUMENTS) [result(OUTPUT)] [calls FUNCTION] [unless F] [checks CALL] [fails through X] [by rank]
          [with strings]

Inside a derived type, the line makes a bound procedure whose first argument is the object: `norm(matrix, ...)` calls
`mpimgr_matrix_norm`, or `mpimgr_norm` if there is no such function. Elsewhere above `contains`, it makes a public
procedure of the C function's name. A line goes on after ` &`, in a line that starts with `!`. The procedure converts
its arguments, checks the annotated lengths and types, makes a fault collective, and takes `stat` and `errmsg`. The
result can be read in `build/capi/fortran`.

- `x`: C's parameter of that name. A count or a type that is not listed is taken from the array, and a pointer is
  NULL.
- `root=0`, `type?`: An optional argument, with a default or without.
- `from:send`: C's `send`, under the name `from`.
- `strategy?`: A field of the call's options. The fields that are not listed become optional arguments after `errmsg`.
- `result(out)`, `result(info.rows)`: A function, which returns that output or that field of it.
- `calls mpimgr_csr_shape`: The C function, where its name is another.
- `unless reduced_scalar`: A logical function of the same arguments, which may make the call in a quicker way.
- `checks match_from(it, from, data)`: A subroutine to call in place of the annotated checks.
- `fails through root`: A set-up call that adds no collective, so that ranks in C can match it. A fault makes C refuse
  that integer.
- `with strings`: `data`, or `send` and `recv`, may be single strings, by the method of `strings.f90`.
- `by rank`: A generic with a form for each rank of array, so that a single string will do.

A collective on an object other than a communicator needs `mpimgr_X_comm`, through which a fault reaches the other
ranks.

`!wrap NAME by kind` makes a generic that receives into an allocatable of any kind. Its forms call the function
`NAME_into` in the same file; `allocating.f90` has examples. What fits neither line is written by hand on an
`attempt`, as `apply` is in `matrix.f90`. Its integers, logicals and `stat` are `class(*)`, and are read with
`it%small`, `it%number` and `it%switch`, so that callers may have any default kinds.
"""
from __future__ import annotations

import re

from c_api import Function, Header, Variable, releases, short
from fortran_arguments import Argument, Array, Conversions, Unsupported

LINE = re.compile(r"(?P<name>\w+)\((?P<arguments>.*?)\)(?: result\((?P<result>[\w.]+)\))?(?: calls (?P<calls>\w+))?"
                  r"(?: unless (?P<unless>\w+))?(?: checks (?P<checks>\w+\(.*\)))?"
                  r"(?: fails through (?P<fails_through>\w+))?(?P<by_rank> by rank)?(?P<with_strings> with strings)?")
SPARES = ["spare_1", "spare_2"]
# The options whose C names are those of ordinary arguments.
OPTION_NAMES = {("mpimgr_matrix_options", "rows"): "row_owners", ("mpimgr_matrix_options", "cols"): "col_owners"}


def releases_with(parameter: Variable, member: Variable) -> int:
    """How many releases have had that field in the parameter's struct."""
    return sum(field.name == member.name for release in releases() for struct in release.structs
               if struct.name == parameter.base for field in struct.fields)


class Wrapper(Conversions):
    """`owner` is the derived type that the procedure is bound to, if any. With a `rank`, the procedure is the one of
    a generic that takes arrays of that rank."""

    def __init__(self, api: Header, text: str, owner: str | None, rank: int | None = None) -> None:
        line = LINE.fullmatch(text)
        if not line:
            raise Unsupported("it is not NAME(ARGUMENTS) [result(OUTPUT)] [calls FUNCTION] [checks CALL] [by rank]")
        listed = [Argument.parse(item) for item in line["arguments"].split(", ") if item]
        self.name = line["name"]
        self.specific = f"{listed[0].name}_{self.name}" if owner else self.name
        self.functions = {function.name: function for function in api.functions}
        # What messages call the procedure.
        self.title = f"mpimgr_{self.specific}" if owner else self.name
        if owner and self.title not in self.functions and line["calls"] in (None, f"mpimgr_{self.name}"):
            self.title = f"mpimgr_{self.name}"
        if (line["calls"] or self.title) not in self.functions:
            raise Unsupported("no C function has that name; name one with `calls`")
        super().__init__(api, self.functions[line["calls"] or self.title], listed, owner, rank)
        if rank is not None:
            self.specific += f"_{rank}"
        self.result = line["result"]
        self.dummies = [argument.name for argument in listed] + ["stat", "errmsg"]
        self.fails_through, self.unless = line["fails_through"], line["unless"]
        if line["with_strings"]:
            self._find_string_lengths()
        self._take_inputs()
        self._take_outputs()
        self._check_arrays(line["checks"])

    def _find_string_lengths(self) -> None:
        """strings.f90 has the method."""
        self.dummies += SPARES
        self.declarations.append(f"character(*), intent(in), optional :: {', '.join(SPARES)}")
        lengths, appended = (self.local("integer(int64)", name, "(2)") for name in ("lengths", "appended"))
        spare = ", ".join(f"len({name}, int64)" for name in SPARES)
        arrays = ["data"] if "data" in self.dummies else ["send", "recv"]
        given = ", ".join(f"{place}={name}" for place, name in zip(["send", "recv"], arrays))
        self.before += [f"{appended} = 0", f"if (appends_lengths) {appended} = [{spare}]",
                        f"call find_string_lengths({lengths}, {appended}, {given})"]
        self.string_lengths = {name: f"{lengths}({place})" for place, name in enumerate(arrays, 1)}

    def _take_inputs(self) -> None:
        options = {OPTION_NAMES.get((struct.name, member.name), member.name): (parameter, member)
                   for parameter in self.function.parameters if parameter.const
                   for struct in self.api.structs if struct.name == parameter.base for member in struct.fields[1:]}
        for parameter in self.function.parameters:
            if parameter.const and self.is_struct(parameter):
                self.values[parameter.name] = self.local(f"type(c_{short(parameter.base)})", parameter.name)
        for argument in self.listed:
            if argument.target in self.parameters:
                if not self.is_output(argument):
                    self.take(argument, self.parameters[argument.target])
            elif argument.name not in options or not self.take_option(argument.name, *options.pop(argument.name)):
                raise Unsupported(f"{argument.name} is neither a parameter of {self.function.name} nor an option")
        # The other options come after errmsg, the oldest first, so that a struct can grow without moving any argument.
        for name, (parameter, member) in sorted(options.items(), key=lambda item: -releases_with(*item[1])):
            if not self.is_callback(member) and self.take_option(name, parameter, member):
                self.dummies.append(name)

    def _take_outputs(self) -> None:
        for argument in self.listed:
            if argument.target in self.parameters and self.is_output(argument):
                self.give(argument, self.parameters[argument.target])
        if self.result:
            target, _, member = self.result.partition(".")
            if target not in self.parameters:
                raise Unsupported(f"{target} is not a parameter of {self.function.name}")
            self.give(Argument("outcome", target), self.parameters[target], member)

    def _check_arrays(self, checks: str | None) -> None:
        """A count or a type that the caller does not give is that of the first array that has it."""
        self.arrays.sort(key=lambda array: array.variable.length not in self.parameters)
        sources = set()
        for array in self.arrays:
            for name, value in [(array.variable.length, array.count), (array.variable.element, array.type)]:
                if name in self.parameters and name not in self.values:
                    narrow = self.parameters[name].base == "int32_t"
                    self.values[name] = f"int({value}, int32)" if narrow else value
                    sources.add(value)
        if checks:
            # If no array has the plain count, the routine leaves it in the first.
            self.values.setdefault("count", self.arrays[0].count)
            names = {argument.name: self.values[argument.target].replace("%address", "")
                     for argument in self.listed[1:] if argument.target in self.values}
            self.before.append("call " + re.sub(r"\w+", lambda word: names.get(word[0], word[0]), checks))
        else:
            for array in self.arrays:
                self._expect(array, "" if array.count in sources else self._length(array.variable),
                             "" if array.type in sources else self._evaluate(array.variable.element))
        for argument, variable in self.made_arrays:
            if not variable.length:
                raise Unsupported(f"{variable.name} needs a length in its @array annotation")
            statement = f"call it%make({argument.name}_c, {self._length(variable)}, '{variable.name}')"
            self.before.append(self.if_present(argument, statement))

    def _expect(self, array: Array, length: str, element: str) -> None:
        name = array.argument.name
        if array.type and (length or element):
            wanted = [f"{key}={value}" for key, value in [("count", length), ("type", element)] if value]
            statement = f"call it%expect({name}_c, {', '.join(wanted)})"
        elif length:
            statement = f"call it%expect_length('{name}', {array.count}, {length})"
        else:
            return
        if "root" in array.variable.marks:
            self.before.append(f"if (it%is_root({self.values['root']}, {self._communicator()})) {statement}")
        else:
            self.before.append(self.if_present(array.argument, statement))

    def _length(self, variable: Variable) -> str:
        length = self._evaluate(variable.length)
        return length if not length or re.fullmatch(r"\w+_int64|\w+%count", length) else f"int({length}, int64)"

    def _evaluate(self, annotation: str | None) -> str:
        """The Fortran for a length or an element type."""
        if not annotation:
            return ""
        text = re.sub(r"[a-z][\w.]*|\d+", lambda word: self._term(word[0]), annotation)
        choice = re.fullmatch(r"(.*) \? (.*) : (.*)", text)
        return f"merge({choice[2]}, {choice[3]}, {choice[1]} /= 0)" if choice else text

    def _term(self, word: str) -> str:
        if word.isdigit():
            return f"{word}_int64"
        if word in self.values:
            return self.values[word]
        query, _, output = ("size.size" if word == "ranks" else word).partition(".")
        for handle in filter(self.is_handle, self.function.parameters):
            for name in (f"{handle.base}_{query}", f"{handle.base}_get_{query}"):
                found = name in self.functions and self._ask(self.functions[name], handle, query, output)
                if found:
                    return found
        raise Unsupported(f"{word}, in an annotation, is neither an argument nor an output of a handle's query")

    def _ask(self, query: Function, handle: Variable, label: str, output: str) -> str | None:
        """Calls a query of the handle, once, and gives the variable that then holds its output."""
        inputs = [self.values[handle.name], *(self.values[p.name] for p in query.parameters[1:] if p.stars == 0)]
        for parameter in query.parameters[1:]:
            if self.is_struct(parameter):
                variable = self.local(f"type(c_{short(parameter.base)})", label)
                value, statements = f"{variable}%{output}", []
            elif parameter.name == output:
                variable = value = self.local(self.scalar_type(parameter), f"{label}_{output}")
                statements = [f"{variable} = 0"]
            else:
                continue
            actuals = ", ".join([*inputs, f"{parameter.name}={variable}"])
            statements.append(f"call it%absorb(c_{short(query.name)}({actuals}))")
            self.before += [statement for statement in statements if statement not in self.before]
            return value
        return None

    def _communicator(self) -> str | None:
        """The arguments with which an attempt finds the call's communicator."""
        handles = [parameter for parameter in self.function.parameters
                   if self.is_handle(parameter) and parameter.stars == 1]
        for handle in handles:
            if handle.base == "mpimgr_comm":
                return self.values[handle.name]
            if f"{handle.base}_comm" in self.functions:
                return f"{self.values[handle.name]}, c_{short(handle.base)}_comm"
        if handles:
            raise Unsupported(f"one rank's bad argument must reach the others, which needs {handles[0].base}_comm")
        return None

    def _condition(self) -> str:
        """What decides whether C is called. In a collective it tells the other ranks of a fault, as C would."""
        comment = self.function.comment
        if not comment.startswith("Collective") or not self._communicator():
            return "it%ready()"
        makes_handle = any(self.is_handle(parameter) and parameter.stars == 2 for parameter in self.function.parameters)
        if comment.startswith("Collective, without waiting"):
            test = "ready_to_start"
        else:
            test = "agreed" if comment.startswith("Collective set-up") or makes_handle else "ready_for"
        return f"it%{test}({self._communicator()})"

    def _call(self) -> str:
        actuals, by_keyword = [], False
        for parameter in self.function.parameters:
            if parameter.name in self.values:
                actuals.append(f"{parameter.name}=" * by_keyword + self.values[parameter.name])
            elif parameter.stars == 0 or self.is_untyped(parameter):
                raise Unsupported(f"nothing gives the parameter {parameter.name}; list it, or annotate its array")
            else:
                by_keyword = True
        return f"c_{short(self.function.name)}({', '.join(actuals)})"

    def _making_the_call(self, can_fail: bool) -> str:
        if self.fails_through:
            # No collective is added, so ranks in C can match this call. A fault reaches them as a value that C refuses.
            name = self.fails_through
            self.values[name] = f"merge({self.values[name]}, -huge(0_int32), it%ready())"
            return f"call it%absorb({self._call()})"
        return (f"if ({self._condition()}) " if can_fail else "") + f"it%status = {self._call()}"

    def lines(self) -> list[str]:
        can_fail = any("it%" in statement or "(it," in statement for statement in self.before)
        if can_fail or self.title != self.function.name or any("it%" in statement for statement in self.after):
            self.locals.insert(0, "type(attempt) :: it")
            body = [f"it = attempt('{self.title}')", *self.before, self._making_the_call(can_fail), *self.after,
                    "call it%finish(stat, errmsg)"]
        else:
            body = [*self.before, f"call report({self._call()}, stat, errmsg)", *self.after]
        body = [*self.locals, *body]
        if self.unless:
            # The block keeps the locals from being initialised in vain.
            body = [f"if ({self.unless}({', '.join(self.dummies)})) return", "block", *("  " + line for line in body),
                    "end block"]
        # outcomes.f90 has the reason why errmsg is class(*) beside a type(*).
        any_type = self.rank is not None or any(line.startswith("type(*)") for line in self.declarations)
        kind, ending = ("function", " result(outcome)") if self.result else ("subroutine", "")
        inside = [*self.declarations, "class(*), intent(inout), optional :: stat",
                  f"{'class' if any_type else 'character'}(*), intent(inout), optional :: errmsg", *body]
        return [f"{kind} {self.specific}({', '.join(self.dummies)}){ending}", *("  " + line for line in inside),
                f"end {kind}"]
