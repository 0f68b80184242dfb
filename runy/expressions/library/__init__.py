"""The built-in functions and methods, by name. It is loaded only once an expression uses one."""

from runy.expressions.errors import ExpressionError, excerpt
from runy.expressions.library import arrays, conversions, jsontext, numbers, objects, strings
from runy.expressions.library.call import Call, Method
from runy.expressions.limits import Budget
from runy.expressions.values import Function, Value, describe, refusal, type_of
from runy.spelling import did_you_mean

CONSTANTS = numbers.CONSTANTS
FUNCTIONS = {
    **arrays.FUNCTIONS,
    **conversions.FUNCTIONS,
    **jsontext.FUNCTIONS,
    **numbers.FUNCTIONS,
    **objects.FUNCTIONS,
}
_METHODS: dict[str, dict[str, Method]] = {
    "string": {**conversions.METHODS, **strings.METHODS},
    "array": {**conversions.METHODS, **arrays.METHODS},
    "number": numbers.METHODS,
    "boolean": conversions.METHODS,
    "object": conversions.METHODS,
}
_METHOD_NAMES = frozenset().union(*_METHODS.values())
_SEE_MANUAL = "; `runy help expressions` lists what is"


def methods_of(value: Value) -> dict[str, Method]:
    return _METHODS.get(type_of(value), {})


def built_in(name: str, budget: Budget) -> Function:
    return Function(name, lambda arguments: Call(name, arguments, budget).run(FUNCTIONS[name]))


def call_method(owner: Value, name: str, arguments: list[Value], budget: Budget) -> Value:
    methods = methods_of(owner)
    if name not in methods:
        shown = excerpt(name)
        hint = did_you_mean(shown, methods) or "; check the value before the dot"
        raise refusal(owner, f"{describe(owner)} has no method {shown}{hint}")
    return Call(name, arguments, budget).run(lambda call: methods[name](owner, call))


def check_method(name: str, written: str, offset: int) -> None:
    if name not in _METHOD_NAMES:
        shown = excerpt(name)
        hint = did_you_mean(shown, sorted(_METHOD_NAMES)) or _SEE_MANUAL
        raise ExpressionError(f"the method {shown} in {written}() isn't supported{hint}", offset)


def unknown_built_in(name: str, offset: int) -> ExpressionError:
    if name == "Math.random":
        return ExpressionError(
            "Math.random isn't supported, since a spec must render the same each time", offset
        )
    namespace, dot, rest = name.partition(".")
    known = [*FUNCTIONS, *CONSTANTS]
    siblings = [other.removeprefix(namespace + ".") for other in known if other.startswith(namespace + ".")]
    if siblings and not dot:
        return ExpressionError(
            f"{name} isn't supported alone; write {name}.{siblings[0]} or the like", offset
        )
    hint = did_you_mean(rest, siblings, namespace + ".") if siblings else did_you_mean(name, FUNCTIONS)
    return ExpressionError(f"{name} isn't a supported function{hint or _SEE_MANUAL}", offset)
