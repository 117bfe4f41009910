#pragma once

#include "usc/mixture/scales.hpp"
#include "usc/mixture/source.hpp"

namespace usc::mixture {

/// Objects in the units of some scales. Gaussians and atoms are read as they are.
class StandardSource : public Source {
  public:
    StandardSource(const Objects& objects, std::vector<Scale> scales);

    size_t columns() const override { return scales_.size(); }
    const Matrix& shared_errors() const override { return shared_errors_; }
    void read(size_t object, Pdf& pdf) const override;

  private:
    void read_on_line(size_t object, Pdf& pdf) const;
    void read_atoms(size_t object, Pdf& pdf) const;
    void read_errors(size_t object, Pdf& pdf) const;

    const Objects& objects_;
    std::vector<Scale> scales_;
    bool gaussian_;
    Rows filled_circles_;
    bool shared_ = false;
    Matrix shared_errors_;
};

/// Puts a count's likelihood in the place of a value and its error variance. `link` leads from the
/// model's units to the rate.
void observe_count(const Objects& objects, size_t object, size_t column, const Counts::Link& link,
                   Pdf& pdf);

/// The most Gaussians that stand for a continuous pdf.
constexpr size_t most_pieces = 16;

/// Adds the shape of a continuous pdf in one column, if that is not as good as Gaussian. `error` is
/// its standard deviation in units of the column's spread.
void add_density_shape(const Objects& objects, size_t object, size_t column, double error,
                       std::vector<Shape>& shapes);

}  // namespace usc::mixture
