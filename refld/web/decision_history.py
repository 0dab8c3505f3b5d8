"""Writes to the decisions file, with the undo and redo stacks of this server."""

from pathlib import Path
from threading import RLock

from msgspec import Struct

from refld.review import log
from refld.review.decision_types import Decision


class HistoryStep(Struct, frozen=True):
    """A decision, the URL at which the curator continued, and its line if it was removed."""

    decision: Decision
    return_url: str
    line: str | None = None


class Toast(Struct, frozen=True):
    """The message after a change, with the decisions that can be undone and redone next."""

    decision: Decision
    is_undone: bool
    undo_decision: Decision | None
    redo_decision: Decision | None


class DecisionHistory:
    """The changes that this server made to the decisions file at `path`."""

    def __init__(self, path: Path) -> None:
        self.lock = RLock()
        self._path = path
        self._undo_steps: dict[str, HistoryStep] = {}
        self._redo_steps: dict[str, HistoryStep] = {}

    def record_decision(self, decision: Decision, return_url: str) -> None:
        """Append `decision`. Undone decisions may conflict with it, so they cannot be redone."""
        with self.lock:
            self._append_step(HistoryStep(decision, return_url))
            self._redo_steps.clear()

    def undo_decision(self, decision_id: str, return_url: str) -> str | None:
        """Remove `decision_id`. Return `return_url` or else its own, or None if it is absent."""
        with self.lock:
            removed = log.remove_decision(self._path, decision_id)
            step = self._undo_steps.pop(decision_id, None)
            if removed is None:
                return None
            return_url = return_url or (step.return_url if step else "")
            self._redo_steps[decision_id] = HistoryStep(removed[1], return_url, removed[0])
            return return_url

    def redo_decision(self, decision_id: str) -> str | None:
        """Restore `decision_id`. Return its return URL, or None if it cannot be redone."""
        with self.lock:
            if step := self._redo_steps.get(decision_id):
                self._append_step(step)
                del self._redo_steps[decision_id]
            return step.return_url if step else None

    def build_toast(self, decided_id: str | None, undone_id: str | None) -> Toast | None:
        """Return the toast for the decision that was just recorded or undone, if any."""
        with self.lock:
            undo, redo = (
                next((step.decision for step in reversed(steps.values())), None)
                for steps in (self._undo_steps, self._redo_steps)
            )
        if undo and undo.id == decided_id:
            return Toast(undo, False, undo, redo)
        return Toast(redo, True, undo, redo) if redo and redo.id == undone_id else None

    def _append_step(self, step: HistoryStep) -> None:
        log.append_decision(self._path, step.decision, step.line)
        self._undo_steps.pop(step.decision.id, None)
        self._undo_steps[step.decision.id] = step
