"""What a candidate's code names. The costlier watches are set only where they could fire."""

from .blame import codes_in

# Opcodes differ between versions, and importing `dis` takes longer than starting the guard.
_WITH, _WITHOUT = (set(compile(text, "", "exec").co_code[::2]) for text in ("a.b = c", "a.b; c"))
_STORE_ATTR = max(_WITH - _WITHOUT)


class Mentions:
    def __init__(self, code):
        self.codes = list(codes_in(code))
        self.names = {name for part in self.codes for name in part.co_names}
        self.strings = {
            text for part in self.codes for text in part.co_consts if type(text) is str
        }
        self.assigned = {name for part in self.codes for name in _assigned_attributes(part)}
        if self.names & {"setattr", "patch"}:
            self.assigned |= {text.rpartition(".")[2] for text in self.strings}

    def may_reach(self, module_name):
        ways = {"modules", "import_module", "__import__", "patch", module_name}
        return bool(self.names & {*ways, *module_name.split(".")})


def _assigned_attributes(code):
    # Past 256 names an index takes a second byte, and any of them may be meant.
    operations, operands = code.co_code[::2], code.co_code[1::2]
    at = operations.find(_STORE_ATTR)
    while at >= 0:
        yield from code.co_names[operands[at] :: 256]
        at = operations.find(_STORE_ATTR, at + 1)
