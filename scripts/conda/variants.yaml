# What the packages are built for. Each further Python or R adds a package, but no further engine.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
python: ["3.13"]
r_base: ["4.5"]
