#pragma once

#include "usc/subspace/hypercube/mask_path.hpp"
#include "usc/subspace/hypercube/problem.hpp"

namespace usc::hypercube {

/// The pair masks of all objects around a medoid, in chunks that threads share out.
///
/// It leaves out the objects that are near in fewer than `least_size` of the columns, so smaller
/// subspaces get too small a support. Columns are named by their places in the list given.
class Neighbourhood {
  public:
    Neighbourhood(const Problem& problem, size_t medoid, const Columns& columns, size_t least_size);

    /// Fills in the support of `path` with each extension. If `needed` is above 1, supports from
    /// here down are only right for subspaces that take that many of the extensions, and else too
    /// small.
    void measure(const Columns& path, Extensions& extensions, size_t needed);

    /// The support of `path` itself, by the pairs that `measure` has left.
    Ticks support(const Columns& path);

    /// Says that subspaces below `path` take only these extensions.
    void focus(const Columns& path, const Extensions& extensions);

    /// The medoid is one of them.
    Members members(const Columns& subspace);

  private:
    /// Calls `body(chunk)` on each chunk, moved to `path`. Each reads about `passes` masks.
    template <class Body>
    void visit_chunks(const Columns& path, size_t passes, Body body);

    /// Sums the chunks' parts of each support.
    void add_up(Extensions& extensions) const;

    const Problem& problem_;
    size_t medoid_;
    std::vector<MaskPath> chunks_;
    size_t work_since_checkpoint_ = 0;
    Columns path_;
    Extensions singles_;
    std::vector<Ticks> partial_supports_;
};

}  // namespace usc::hypercube
