# The command with the engine, and the Python and R packages, which link to that one engine.
# scripts/conda/build.sh builds them.
context:
  version: 0.1.0

recipe:
  name: cosift
  version: ${{ version }}

source:
  path: ../..

about:
  summary: Finds the genes that matter in expression cohorts

outputs:
  - package:
      name: cosift
    build:
      script:
        # Of a site's own certificates, rattler-build passes on only this name, which npm ignores.
        - export NODE_EXTRA_CA_CERTS=${SSL_CERT_FILE:-}
        - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DBLA_VENDOR=OpenBLAS
        - cmake --build build --parallel $CPU_COUNT --target install
        - cp build/drivers/libcosift_package.so $PREFIX/lib
    requirements:
      build:
        - ${{ compiler('c') }}
        - ${{ compiler('cxx') }}
        - ${{ stdlib('c') }}
        - cmake
        - ninja
        - nodejs
      host:
        - eigen
        - expat
        - fmt
        - hdf5 * nompi_*
        - libboost-devel
        - libhwy
        - liblzf
        - libmatio
        - libutf8proc
        - libzip
        - nanoflann
        - nlohmann_json
        - openblas
        - openmpi
        - xxhash
        - zlib
    tests:
      - script:
          - cosift --version | grep -F ${{ version }}

  - package:
      name: py-cosift
    build:
      script:
        - COSIFT_INSTALLED_ENGINE=1 $PYTHON -m pip install --no-deps --no-build-isolation ./drivers/python
    requirements:
      build:
        - ${{ compiler('cxx') }}
        - ${{ stdlib('c') }}
        - cmake
      host:
        - ${{ pin_subpackage('cosift', exact=True) }}
        - pip
        - pybind11
        - python
        - setuptools
      run:
        - ${{ pin_subpackage('cosift', exact=True) }}
        - numpy
        - pandas >=1.5
        - python
        - scikit-learn >=1.2
        - scipy
    tests:
      - python:
          imports: [cosift]
          pip_check: false

  - package:
      name: r-cosift
    build:
      script:
        - COSIFT_INSTALLED_ENGINE=1 $R CMD INSTALL drivers/r
      dynamic_linking:
        rpaths: [lib/R/lib/, lib/]
    requirements:
      build:
        - ${{ compiler('cxx') }}
        - ${{ stdlib('c') }}
        - cmake
        - make
      host:
        - ${{ pin_subpackage('cosift', exact=True) }}
        - r-base
        - r-cpp11
        - r-jsonlite
        - r-matrix
      run:
        - ${{ pin_subpackage('cosift', exact=True) }}
        - r-base
        - r-jsonlite
        - r-matrix
    tests:
      - script:
          - Rscript -e 'library(cosift)'
