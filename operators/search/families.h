// A family is a sketch that the operator accepts, with the rows and attributes that it may take. Many
// operators leave their checks to a layer above, so a family also says what the operator has not vouched for.
#pragma once

#include "operators/search/guesses.h"

namespace npusan::op {

// How the host code answers a tensor with a wrong shape.
enum class Scrutiny { Refused, Ignored, Used };

struct Family {
  bool allows(const Sketch& sketch) const;

  Trial plain;
  const Statement* statement;
  bool stated = false;  // its shapes are the user's
  bool extra = false;   // it stands beside the best of its rank, and not in its place
  std::vector<u32> rows;
  std::vector<Words> attributeChoices;  // besides the plain one
  std::vector<Trial> failingChoices;    // on which the host code fails
  std::vector<std::pair<size_t, std::string>> droppedChoices;
  std::vector<Scrutiny> scrutiny;         // by port
  std::vector<bool> uncheckedAttributes;  // it accepts an absurd value; empty for an exact case
  bool ignoresAxisLength = false;         // of the axis that an attribute names
  u32 misfits = 0;         // the effects of a wrong guess that the kernel shows even on plain sizes
  bool explored = true;    // its sizes are varied
  bool discarded = false;  // a launch has shown it to be a wrong guess
};

class FamilyMaker {
 public:
  FamilyMaker(Tiler& tiler, const Words& words) : tiler_(tiler), signature_(tiler.signature), words_(words) {}

  Family familyOf(const Trial& plain, const Statement& statement, bool stated);
  // The likeliest forms that the operator still accepts, in that order.
  std::vector<Family> familiesFor(const std::vector<Trial>& guesses, const Statement& statement);

 private:
  Trial simplified(Trial trial, const Statement& statement, bool byRole);
  std::vector<Sketch> rivalsOf(const Family& family) const;
  Scrutiny scrutinyOf(const Trial& plain, u32 port);
  bool ignoresLastAxis(Sketch sketch, u32 attribute);
  Words choicesFor(Family& family, u32 attribute);
  bool hasOwnShape(const Sketch& sketch, u32 port) const;

  Tiler& tiler_;
  const Signature& signature_;
  const Words& words_;
};

}  // namespace npusan::op
