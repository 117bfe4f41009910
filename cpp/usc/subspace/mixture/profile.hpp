#pragma once

#include "usc/subspace/mixture/shares.hpp"

namespace usc::subspace {

/// A weighted set of objects, column by column, in the standard units.
struct Profile {
    struct Entry {
        double center = 0;
        double variance = 1;  ///< With the absorbed errors.
        double measured = 0;  ///< The effective number of values.
        /// The log-likelihood ratio to the reference that a member has from being narrower or
        /// elsewhere.
        double gain = 0;
        double period = 0;

        /// How far a value is from the center, the short way around.
        double offset(double value) const { return nearest_image(value, center, period) - center; }
    };

    /// Of some components' objects.
    Profile(const Objects& objects, const Space& space, const Sample& sample, const Shares& shares,
            const Rows& components, Run& run);

    /// Sets the gains, and the columns in which they are both significant and comparable to the
    /// best.
    void compare_with(const Profile& reference);
    double gain_in(const Rows& some) const;

    Rows rows;
    Vector weights;
    double count = 0;
    std::vector<Entry> entries;
    Rows columns;
};

}  // namespace usc::subspace
