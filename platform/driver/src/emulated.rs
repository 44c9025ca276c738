//! The entry points as the emulator answers them.
