#include "density_model.hpp"
#include "usc/mixture/stored.hpp"

namespace usc::bindings::for_mixture {
namespace {

using namespace usc::mixture;
using Count = std::optional<size_t>;
using Parameters = std::tuple<Array<double>, Array<double>, Array<double>>;

Vector weights_for(size_t count, const Array<double>& weights) {
    require(static_cast<size_t>(weights.size()) == count, "expected a weight for each object");
    return to_vector(weights);
}

Mixture mixture_of(const Parameters& parameters, size_t d) {
    const auto& [weights, means, covariances] = parameters;
    const auto k = static_cast<size_t>(weights.size());
    require(static_cast<size_t>(means.size()) == k * d &&
                static_cast<size_t>(covariances.size()) == k * d * d,
            "expected a mean and a covariance for each weight");
    Mixture mixture;
    for (size_t c = 0; c < k; ++c) {
        mixture.push_back(
            {weights.data()[c], {means.data() + c * d, means.data() + (c + 1) * d}, Matrix(d, d)});
        std::copy_n(covariances.data() + c * d * d, d * d, mixture[c].covariance.values.begin());
    }
    return mixture;
}

Parameters parameters_of(const GaussianMixture& model) {
    Vector weights, means, covariances;
    for (const Component& component : in_user_units(model)) {
        weights.push_back(component.weight);
        means.insert(means.end(), component.mean.begin(), component.mean.end());
        covariances.insert(covariances.end(), component.covariance.values.begin(),
                           component.covariance.values.end());
    }
    const size_t k = weights.size(), d = model.columns();
    return {to_array(std::move(weights)), to_array(std::move(means), {k, d}),
            to_array(std::move(covariances), {k, d, d})};
}

py::tuple to_python(GaussianFit fit) {
    return py::make_tuple(std::move(fit.model), fit.log_likelihood, fit.steps, fit.converged);
}

GaussianOptions options_of(size_t columns, Count components,
                           std::optional<std::pair<bool, bool>> family, Count starts,
                           std::optional<double> shrinkage, const std::optional<Parameters>& init) {
    require(components != size_t{0} && starts != size_t{0}, "counts must be positive");
    GaussianOptions options{components, {}, starts, shrinkage, {}};
    if (family) options.family = Family{family->first, family->second};
    if (init) options.init = mixture_of(*init, columns);
    return options;
}

Rows checked_rows(const Objects& objects, const Array<std::int64_t>& rows,
                  const GaussianOptions& options) {
    require(objects.dimensions() > 0 &&
                (options.init.empty() || options.init[0].mean.size() == objects.dimensions()),
            "the start has other columns");
    const Rows some(rows.data(), rows.data() + rows.size());
    for (const size_t row : some) require(row < objects.size(), "there is no such row");
    return some;
}

py::tuple start(const HeldObjects& objects, const Array<std::int64_t>& rows,
                const Array<double>& weights, double total, const GaussianOptions& options,
                const RunSettings& settings) {
    const Rows some = checked_rows(objects.view, rows, options);
    const Vector own = weights_for(some.size(), weights);
    Start found = execute(settings, [&](Run& run) {
        return find_start(objects.view, some, own, total, options, run);
    });
    return py::make_tuple(std::move(found.model), found.bic);
}

py::tuple fit(const HeldObjects& objects, const Array<std::int64_t>& rows,
              const Array<double>& weights, const GaussianOptions& options, size_t max_iter,
              double tol, const RunSettings& settings) {
    const Rows some = checked_rows(objects.view, rows, options);
    const Vector own = weights_for(objects.view.size(), weights);
    FitInMemory found = execute(settings, [&](Run& run) {
        return fit_in_memory(objects.view, some, own, options, {max_iter, tol}, run);
    });
    return py::make_tuple(to_python(std::move(found.fit)), found.bic,
                          to_array(std::move(found.labels.labels)),
                          to_array(std::move(found.labels.degrees)));
}

}  // namespace

void bind_mixture(py::module_ module) {
    py::class_<Sums>(module, "Sums")
        .def(
            "__add__", [](Sums sums, const Sums& other) { return sums += other; }, "other"_a)
        .def(pickled<Sums>());
    bind_density_model<GaussianMixture>(module)
        .def("component_count", [](const GaussianMixture& model) { return model.mixture.size(); })
        .def("parameters", &parameters_of)
        .def("family",
             [](const GaussianMixture& model) {
                 return std::pair(model.family.diagonal, model.family.tied);
             })
        .def("parameter_count",
             [](const GaussianMixture& model) {
                 return model.family.parameters(model.mixture.size(), model.columns());
             })
        .def(
            "sums",
            [](const GaussianMixture& model, const HeldObjects& objects, const RunSettings& run) {
                return apply_model(model, objects, run,
                                   [](auto&... all) { return expectation(all...); });
            },
            "objects"_a, "run"_a)
        .def(
            "refined_by",
            [](const GaussianMixture& model, const py::function& sums_of, size_t max_iter,
               double tol) {
                const auto pass = [&](const Mixture& mixture) {
                    GaussianMixture next = model;
                    next.mixture = mixture;
                    Sums sums = sums_of(std::move(next)).cast<Sums>();
                    require(sums.components.size() == mixture.size(),
                            "the sums are another model's");
                    return sums;
                };
                return to_python(refine(model, pass, {max_iter, tol}));
            },
            "sums_of"_a, "max_iter"_a, "tol"_a);
    module.attr("most_components") = most_by_bic;
    module.def("search_size", &search_size, "columns"_a, "components"_a);
    module.def(
        "object_weights",
        [](const HeldObjects& objects) { return to_array(object_weights(objects.view)); },
        "objects"_a);
    py::class_<GaussianOptions>(module, "Options")
        .def(py::init(&options_of), "columns"_a, "components"_a, "family"_a, "starts"_a,
             "shrinkage"_a, "init"_a);
    module.def("start", &start, "objects"_a, "rows"_a, "weights"_a, "total"_a, "options"_a,
               "run"_a);
    module.def("fit", &fit, "objects"_a, "rows"_a, "weights"_a, "options"_a, "max_iter"_a, "tol"_a,
               "run"_a);
}

}  // namespace usc::bindings::for_mixture
