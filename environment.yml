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
  - expat
  - fmt
  - libboost-devel
  - libhwy
  - liblzf
  - libmatio
  - libutf8proc
  - libzip
  - nanoflann
  - nlohmann_json
  - xxhash
  - zlib
