"""Arrays of one bit for each byte of a text, in words of 64. Bit 0 of word 0 is the first byte's.

As a set of places, a bit stands for the place before its byte. No function changes its arguments.
"""

import numpy as np

from indexer.store.arrays import Array, Mask, run_starts

Bits = Array
WORD = 64
_FULL = np.uint64(2**WORD - 1)


def packed(mask: Mask) -> Bits:
    return np.packbits(mask, bitorder="little").view("<u8")


def advance(bits: Bits, steps: int = 1) -> Bits:
    words, steps = divmod(steps, WORD)
    if words:
        bits = np.concatenate([np.zeros(min(words, len(bits)), bits.dtype), bits])[: len(bits)]
    moved = bits << steps
    if steps:
        moved[1:] |= bits[:-1] >> (WORD - steps)
    return moved


def onward(places: Bits, members: Bits) -> Bits:
    """All that the places reach by stepping over members. A sum's carry runs along each stretch."""
    total = places & members
    total += members
    carries = total < members
    if len(full := (total == _FULL).nonzero()[0]):
        # These words pass on the carry of the last word before them that is not full.
        firsts = np.maximum.accumulate(full * run_starts(full - np.arange(len(full))))
        carries[full] = carries[firsts - 1] & (firsts > 0)
    total[1:] += carries[:-1]
    total ^= members
    total |= places
    return total


def positions(bits: Bits) -> Array:
    """Of the set bits, in order. Empty words and bytes are dropped before any is unpacked."""
    words = (bits != 0).nonzero()[0]
    octets = bits.take(words).view(np.uint8)
    used = (octets != 0).nonzero()[0]
    found = np.unpackbits(octets.take(used), bitorder="little").view(np.bool_).nonzero()[0]
    return located(words, located(used, found, 8), WORD)


def holds(bits: Bits, places: Array) -> Mask:
    found: Mask = bits.view(np.uint8).take(places >> 3) >> (places & 7) & 1 != 0
    return found


def located(units: Array, places: Array, size: int) -> Array:
    """From places in a selection of units to places in the whole. The size is a power of two."""
    shift = size.bit_length() - 1
    whole: Array = units.take(places >> shift) << shift
    whole |= places & (size - 1)
    return whole
