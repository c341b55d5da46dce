// The shapes that a tensor commonly has, given that of the main input.
#pragma once

#include "operators/cases/sketch.h"

namespace npusan::op {

// Size 0 is the last axis.
Form formOfRank(u32 rank);

Form formForRole(Role role, const Form& main);

// The likeliest first.
std::vector<Form> commonForms(const Form& main);
// A matrix that the main input can be multiplied with, and its transpose.
std::vector<Form> formsOfFactor(const Form& main);

// Its numbers become sizes. Axes that are equal, or multiples or products of others, stay so.
Sketch generalised(Sketch exact);

}  // namespace npusan::op
