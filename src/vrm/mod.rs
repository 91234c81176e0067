//! Reading and writing VRM and glTF files.
