"""Trees in which equal parts are one object, so that whatever goes by a node's id works each part out once."""

from operator import is_
from typing import cast

from fitproof.expr.nodes import Kind, Node


class SharedParts:
    """The one node that stands for each distinct tree that has been given."""

    def __init__(self) -> None:
        self._by_content: dict[object, Node] = {}
        self._by_id: dict[int, tuple[Node, Node]] = {}  # holding the given node keeps its id from reuse

    def of(self, tree: Kind) -> Kind:
        """Return an equal tree. Equal trees give the same object, which has the place of the first of them."""
        if id(tree) not in self._by_id:
            children = list(map(self.of, tree.children))
            content = type(tree), tuple(map(id, children)), _attributes(tree)
            if content not in self._by_content:
                is_unchanged = all(map(is_, children, tree.children))
                self._by_content[content] = tree if is_unchanged else tree.map_children(self.of)
            self._by_id[id(tree)] = tree, self._by_content[content]
        _, shared = self._by_id[id(tree)]
        return cast(Kind, shared)


def _attributes(node: Node) -> tuple[object, ...]:
    """Return what tells two nodes of one kind apart, besides their children: other fields, and where those stand."""
    attributes: list[object] = []
    for value in node.field_values():
        if isinstance(value, tuple):
            attributes.append(len(value))
        else:
            attributes.append(Node if isinstance(value, Node) else value)
    return tuple(attributes)
