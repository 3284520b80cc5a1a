"""What a candidate's code names. The costlier watches are set only where they could fire."""

from .blame import codes_in


def _opcode(text, without):
    """Opcodes differ between versions, and importing `dis` takes longer than the guard's start."""
    first, second = (set(compile(it, "", "exec").co_code[::2]) for it in (text, without))
    return max(first - second)


_STORE_ATTR = _opcode("a.b = c", without="a.b; c")
_IMPORT_NAME = _opcode("import a", without="a = 0")
_IMPORT_FROM = _opcode("from a import b", without="import a; a")
_LOOKUPS = {"modules", "import_module", "__import__", "patch"}


class Mentions:
    def __init__(self, code):
        codes = list(codes_in(code))
        self.names = {name for part in codes for name in part.co_names}
        self.assigned = _operands(codes, _STORE_ATTR)
        if self.names & {"setattr", "patch"}:
            texts = (text for part in codes for text in part.co_consts if type(text) is str)
            self.assigned.update(text.rpartition(".")[2] for text in texts)
        imported = _operands(codes, _IMPORT_NAME) | _operands(codes, _IMPORT_FROM)
        self._imported = {word for name in imported for word in name.split(".")}

    def may_reach(self, module_name):
        return bool(self.names & _LOOKUPS or self._imported.intersection(module_name.split(".")))


def _operands(codes, opcode):
    names = set()
    for code in codes:
        operations, operands = code.co_code[::2], code.co_code[1::2]
        at = operations.find(opcode)
        while at >= 0:
            # Past 256 names an index takes a second byte, and any of them may be meant.
            names.update(code.co_names[operands[at] :: 256])
            at = operations.find(opcode, at + 1)
    return names
