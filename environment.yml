# Builds cosift without root; docs/install.md has the commands.
name: cosift
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - nodejs
  - openmpi
  - openblas
  - hdf5
  - eigen
  - fmt
  - libboost-devel
  - libhwy
  - liblzf
  - libmatio
  - libutf8proc
  - nanoflann
  - nlohmann_json
  - xxhash
  - zlib
