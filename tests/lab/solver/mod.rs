//! Digests, lockstep and sweeps.
