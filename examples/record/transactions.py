"""Records the method calls of the `transaction` library (from the Zope project) as it commits and aborts.

    pip install transaction
    python examples/record/transactions.py > www/public/examples/transactions.csv
"""

import csv
import random
import sys
from types import FrameType

import transaction


class Store:
    """A participant in the two-phase commit, which votes against it if it is told to."""

    def __init__(self, refuses: bool) -> None:
        self.refuses = refuses

    def sortKey(self) -> str:
        return "store"

    def tpc_vote(self, _: object) -> None:
        if self.refuses:
            raise ValueError("conflict")

    def abort(self, _: object) -> None: ...
    def tpc_begin(self, _: object) -> None: ...
    def commit(self, _: object) -> None: ...
    def tpc_finish(self, _: object) -> None: ...
    def tpc_abort(self, _: object) -> None: ...


def owner(frame: FrameType | None) -> str:
    """The class of the nearest method on the stack."""
    while frame and "self" not in frame.f_locals:
        frame = frame.f_back
    return type(frame.f_locals["self"]).__name__ if frame else "application"


def work(manager: transaction.TransactionManager, chance: random.Random) -> None:
    current = manager.begin()
    current.join(Store(refuses=chance.random() < 0.2))
    if chance.random() < 0.3:
        current.note("a remark")
    if chance.random() < 0.2:
        manager.abort()
        return
    try:
        manager.commit()
    except ValueError:
        manager.abort()


def main() -> None:
    rows, chance = csv.writer(sys.stdout, lineterminator="\n"), random.Random(1)
    rows.writerow(["trace", "caller", "callee", "event"])
    for number in range(1, 81):

        def record(frame: FrameType, what: str, _: object) -> None:
            name, callee = frame.f_code.co_name, owner(frame)
            is_method = what == "call" and "self" in frame.f_locals and not name.startswith(("__", "<"))
            if is_method and callee in ("TransactionManager", "Transaction", "Store"):
                caller = owner(frame.f_back)
                rows.writerow([number, "Transaction" if caller == "WeakSet" else caller, callee, name])

        manager = transaction.TransactionManager()
        sys.setprofile(record)
        work(manager, chance)
        sys.setprofile(None)


main()
