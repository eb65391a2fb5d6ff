"""How each kind of C parameter looks in Fortran, and the statements that convert it."""
from __future__ import annotations

import re
from dataclasses import dataclass

from c_api import Function, Header, Variable, short

NUMBERS = {"int32_t": "integer(int32)", "int64_t": "integer(int64)", "double": "real(real64)"}
IDS = ("mpimgr_type", "mpimgr_op")


class Unsupported(Exception):
    """A !wrap line that cannot be carried out."""


@dataclass
class Argument:
    """An item of a !wrap line: `root`, `root=0`, `type?`, or with another name than C's, `from:send?`."""
    name: str
    target: str
    optional: bool = False
    default: str = ""

    @staticmethod
    def parse(text: str) -> Argument:
        match = re.fullmatch(r"(\w+)(?::(\w+))?(\?|=(.+))?", text)
        if not match:
            raise Unsupported(f"{text} is not an argument")
        return Argument(match[1], match[2] or match[1], bool(match[3]), match[4] or "")


@dataclass
class Array:
    """An array that the caller gives, with the Fortran for its length and, if it is of void, for its mpimgr_type."""
    argument: Argument
    variable: Variable
    count: str
    type: str = ""


class Conversions:
    """The parts of a procedure. A local variable that stands for an argument has its name, and _c after it.

    Integers and logicals are class(*), so that they may be of the caller's default kind, whatever that is.
    """

    def __init__(self, api: Header, function: Function, listed: list[Argument], owner: str | None,
                 rank: int | None) -> None:
        self.api, self.function, self.listed, self.owner, self.rank = api, function, listed, owner, rank
        self.parameters = {parameter.name: parameter for parameter in function.parameters}
        self.declarations: list[str] = []
        self.locals: list[str] = []
        self.before: list[str] = []
        self.after: list[str] = []
        self.values: dict[str, str] = {}  # What is passed for each C parameter.
        self.arrays: list[Array] = []
        self.string_lengths: dict[str, str] = {}  # The Fortran for those of the arguments that may be single strings.
        self.made_arrays: list[tuple[Argument, Variable]] = []  # Outputs, to allocate once their lengths are known.

    def is_handle(self, variable: Variable) -> bool:
        return variable.base in self.api.handles

    def is_struct(self, variable: Variable) -> bool:
        return any(struct.name == variable.base for struct in self.api.structs)

    def is_callback(self, variable: Variable) -> bool:
        return any(callback.name == variable.base for callback in self.api.callbacks)

    def is_untyped(self, variable: Variable) -> bool:
        return variable.base == "void" and variable.stars == 1

    def is_passed_object(self, argument: Argument) -> bool:
        return self.owner is not None and argument is self.listed[0]

    def is_output(self, argument: Argument) -> bool:
        variable = self.parameters[argument.target]
        if self.is_passed_object(argument) or self.is_untyped(variable) or "native" in variable.marks:
            return False
        return variable.stars == 2 or (variable.stars == 1 and not variable.const and not self.is_handle(variable))

    def scalar_type(self, variable: Variable) -> str:
        return NUMBERS.get(variable.base, "integer(int32)")

    def declare(self, argument: Argument, kind: str, intent: str = "in", shape: str = "") -> None:
        attributes = "" if argument.name == "outcome" else f", intent({intent})" + ", optional" * argument.optional
        self.declarations.append(f"{kind}{attributes} :: {argument.name}{shape}")

    def local(self, kind: str, name: str, shape: str = "") -> str:
        if f"{kind} :: {name}_c{shape}" not in self.locals:
            self.locals.append(f"{kind} :: {name}_c{shape}")
        return f"{name}_c"

    def if_present(self, argument: Argument, statement: str) -> str:
        return f"if (present({argument.name})) {statement}" if argument.optional else statement

    def take(self, argument: Argument, variable: Variable) -> None:
        """Declares an input, and converts it."""
        name = argument.name
        if self.is_passed_object(argument):
            changed = variable.stars > (1 if self.is_handle(variable) else 0)
            self.declare(argument, f"class({self.owner})", "inout" if changed else "in")
            value = f"{name}%handle" if self.is_handle(variable) else f"{name}%id"
        elif "native" in variable.marks:
            self.declare(argument, "type(*), target", "inout" if variable.stars else "in", "(..)")
            value = self.local("integer(int32), pointer", name)
            self.before.append(f"{value} => it%native_handle({name}, '{name}')")
        elif self.is_untyped(variable):
            value = self._take_untyped(argument, variable)
        elif variable.is_array:
            value = self._take_array(argument, variable)
        elif variable.is_text:
            self.declare(argument, "character(*)")
            value = f"c_text({name})"
            if argument.optional:
                value = self.local("character(kind=c_char), allocatable, target", name, "(:)")
                self.before.append(f"call optional_text({name}, {value})")
        else:
            value = self._take_scalar(argument, variable)
        if value:
            self.values[argument.target] = value

    def _take_scalar(self, argument: Argument, variable: Variable) -> str:
        name = argument.name
        if "flag" in variable.marks:
            self.declare(argument, "class(*)")
            converted = self.local("integer(int32)", name)
            self.before.append(f"{converted} = it%switch({name}, '{name}')")
            return converted
        if variable.base == "int32_t":
            self.declare(argument, "class(*)")
            converted, default = self.local("integer(int32)", name), f", {argument.default}" * bool(argument.default)
            self.before.append(f"{converted} = it%small({name}, '{name}'{default})")
            return converted
        if self.is_handle(variable):
            like_owner = self.owner and variable.base == self.parameters[self.listed[0].target].base
            self.declare(argument, f"class({self.owner})" if like_owner else f"type({variable.base})")
            if not argument.optional:
                return f"{name}%handle"
            kind, value, default = "type(c_ptr)", f"it%given({name}%handle, '{name}')", "c_null_ptr"
        elif variable.base in IDS:
            self.declare(argument, f"type({variable.base})")
            if any(other.element == variable.name for other in self.function.parameters):
                return ""  # The arrays are measured in it, and give it.
            kind, value, default = "integer(int32)", f"{name}%id", f"{argument.default}%id" if argument.default else "0"
        elif variable.base == "int64_t":
            self.declare(argument, "class(*)")
            kind, value, default = "integer(int64)", f"it%number({name}, '{name}')", argument.default or "0"
        elif variable.base == "double":
            self.declare(argument, NUMBERS[variable.base])
            kind, value, default = NUMBERS[variable.base], name, argument.default or "0"
        else:
            raise Unsupported(f"{name} is of a type that needs a procedure written by hand")
        if not argument.optional and "it%" not in value:
            return value
        converted = self.local(kind, name)
        self.before += [f"{converted} = {default}"] * argument.optional
        self.before.append(self.if_present(argument, f"{converted} = {value}"))
        return converted

    def _take_untyped(self, argument: Argument, variable: Variable) -> str:
        if variable.length is None:
            raise Unsupported(f"{variable.name} needs an @array annotation")
        intent, action = ("in", "reads") if variable.const else ("inout", "writes")
        if "kept" in variable.marks:
            # intent(inout) makes the compiler refuse an expression, whose value would be gone too soon.
            self.declare(argument, "type(*), asynchronous, target", "inout", "(..)")
            action = "keeps"
        elif self.rank == 0:
            self.declare(argument, "class(*), target", intent)
            action = "borrows"
        else:
            self.declare(argument, "type(*), target", intent, f"({','.join(':' * self.rank)})" if self.rank else "(..)")
        named = [f"type={other.name}" for other in self.listed if other.target == variable.element]
        named += [f"op={other.name}" for other in self.listed if other.target == "op"]
        if argument.name in self.string_lengths:
            named.append(f"length={self.string_lengths[argument.name]}")
        array = self.local("type(array)", argument.name)
        self.before.append(f"{array} = it%{action}({', '.join([argument.name, repr(argument.name), *named])})")
        self.arrays.append(Array(argument, variable, f"{array}%count", f"{array}%type"))
        return f"{array}%address"

    def _take_array(self, argument: Argument, variable: Variable) -> str:
        name = argument.name
        if variable.base not in NUMBERS:
            raise Unsupported(f"{name} is of a type that needs a procedure written by hand")
        copy = f"{name}_c"
        if variable.base == "double":
            self.declare(argument, NUMBERS["double"], "in", "(:)")
            if variable.name in self.parameters:
                self.arrays.append(Array(argument, variable, f"size({name}, kind=int64)"))
                return name
            self.before.append(self.if_present(argument, f"allocate ({copy}, source={name})"))
        elif "flag" in variable.marks:
            self.declare(argument, "class(*)", "in", "(:)")
            self.before.append(f"call it%switches({name}, '{name}', {copy})")
        else:
            self.declare(argument, "type(*), target", "in", "(..)")
            self.before.append(f"call it%integers({name}, '{name}', {copy})")
        self.arrays.append(Array(argument, variable, f"size({copy}, kind=int64)"))
        return self.local(f"{NUMBERS[variable.base]}, allocatable, target", name, "(:)")

    def take_option(self, name: str, struct: Variable, member: Variable) -> bool:
        """Makes an optional argument of a field, unless Fortran has nothing of its type."""
        argument, place = Argument(name, name, optional=True), f"{self.values[struct.name]}%{member.name}"
        if self.is_callback(member):
            # For mpimgr_progress_function, files.f90 has the routine relay_progress.
            topic = short(member.base).replace("_function", "")
            self.declarations.append(f"procedure({member.base}), optional :: {name}")
            self.before.append(f"call relay_{topic}({name}, {place}, {place}_context)")
        elif member.base == "double" and member.stars == 1 and member.length is None:
            # A number for which zero cannot stand for "none".
            self.declare(argument, f"{NUMBERS['double']}, target")
            self.before.append(f"if (present({name})) {place} = c_loc({name})")
        elif member.is_text or (member.is_array and member.base in NUMBERS):
            self.take(argument, member)
            self.before.append(f"if (allocated({name}_c)) {place} = c_loc({name}_c)")
        elif self.is_untyped(member) and member.length:
            self.before.append(f"{place} = {self._take_untyped(argument, member)}")
        elif self.is_handle(member) or (member.stars == 0 and member.base in [*NUMBERS, *IDS]):
            self.before.append(f"{place} = {self._take_scalar(argument, member)}")
        else:
            return False
        return True

    def give(self, argument: Argument, variable: Variable, member: str = "") -> None:
        """Declares an output, or a field of one, and converts it."""
        name = value = argument.name
        if member:
            struct = next(struct for struct in self.api.structs if struct.name == variable.base)
            self.declare(argument, self.scalar_type(next(item for item in struct.fields if item.name == member)))
            value = self.local(f"type(c_{short(variable.base)})", variable.name)
            self.after.append(f"{name} = {value}%{member}")
        elif self.is_struct(variable):
            self.declare(argument, f"type(c_{short(variable.base)})", "out")
        elif variable.is_array and variable.base in NUMBERS:
            self.declare(argument, f"{NUMBERS[variable.base]}, allocatable", "out", "(:)")
            value = self.local(f"{NUMBERS[variable.base]}, allocatable", name, "(:)")
            self.made_arrays.append((argument, variable))
            self.after.append(self.if_present(argument, f"call move_alloc({value}, {name})"))
        elif self.is_handle(variable) or variable.base in IDS:
            self.declare(argument, f"type({variable.base})", "out")
            component = "handle" if self.is_handle(variable) else "id"
            value = f"{name}%{component}"
            if argument.optional:
                # An unallocated argument is an absent one, which C sees as NULL.
                kind = "type(c_ptr)" if self.is_handle(variable) else "integer(int32)"
                value = self.local(f"{kind}, allocatable", name)
                self.before.append(f"if (present({name})) {value} = {name}%{component}")
                self.after.append(f"if (present({name})) {name}%{component} = {value}")
        elif variable.base == "char":
            self.declare(argument, "character(:), allocatable", "out")
            value = self.local("type(c_ptr)", name)
            self.before.append(f"{value} = c_null_ptr")
            self.after.append(self.if_present(argument, f"{name} = f_text({value})"))
        elif "flag" in variable.marks:
            self.declare(argument, "logical", "out")
            value = self.local("integer(int32)", name)
            self.before.append(f"{value} = 0")
            self.after.append(self.if_present(argument, f"{name} = {value} /= 0"))
        elif variable.base == "int32_t" and name != "outcome":
            self.declare(argument, "class(*)", "inout")
            value = self.local("integer(int32)", name)
            self.before.append(f"{value} = 0")
            self.after.append(f"call it%put({value}, {name}, '{name}')")
        elif variable.base in NUMBERS and variable.stars == 1:
            self.declare(argument, NUMBERS[variable.base], "out")
            self.before.append(self.if_present(argument, f"{name} = 0"))
        else:
            raise Unsupported(f"{variable.name} is of a type that needs a procedure written by hand")
        self.values[argument.target] = value
