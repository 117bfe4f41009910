#pragma once

#include "usc/subspace/hypercube/bin_index.hpp"
#include "usc/subspace/hypercube/extension.hpp"

namespace usc::hypercube {

/// What all the searches of one run share.
struct Problem {
    Problem(const Objects& objects, const Model& given_model, const Options& given_options,
            Run& given_run)
        : model(given_model),
          options(given_options),
          run(given_run),
          samples(objects, 0, objects.size(), model, run),
          index(samples, model, run),
          scoring(samples, options) {}

    const Model& model;
    const Options& options;
    Run& run;
    const Samples samples;
    BinIndex index;
    const Scoring scoring;
};

}  // namespace usc::hypercube
