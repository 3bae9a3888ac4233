"""How long the console waits for things."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ConsoleTiming:
    """In seconds."""

    poll: float = 0.25
    """Between looks for another process's writes."""
    health: float = 4
    """Between looks at the clients, the daemon and any problem."""
    still: float = 1
    """After a key, before upkeep that could delay the next."""
    idle: float = 3
    """After a key, before the console does the daemon's work."""
    lull: float = 0.25
    """Before a lazy query, so that a run of keys leads to one."""
    patience: float = 0.5
    """How long a key waits for the write before it. Past that, the store is busy and keys go on."""
