# What the portability checks share. They run from the top of the checkout.

# Downloads are kept here from one run to the next.
tools=${USC_TOOLS:-$PWD/build/tools}

# Usage: conda_environment NAME PACKAGE...
conda_environment() {
    [ -d "$tools/$1/conda-meta" ] ||
        micromamba create -q -y -c conda-forge -p "$tools/$1" "${@:2}"
}

if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache
fi
export OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1
