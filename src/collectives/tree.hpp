// Trees over the members of a group, with member 0 at the top.
#pragma once

#include <bit>
#include <vector>

namespace tacit::collectives {

/// Any number of members, made a power of two: the first few pair off, and the even one of a pair takes a seat for
/// both.
struct Seating {
  explicit Seating(int members)
      : seats(static_cast<int>(std::bit_floor(static_cast<unsigned>(members)))), pairs(members - seats) {}

  bool is_paired(int member) const { return member < 2 * pairs; }
  bool is_seated(int member) const { return !is_paired(member) || member % 2 == 0; }
  int seat_of(int member) const { return is_paired(member) ? member / 2 : member - pairs; }
  int member_in(int seat) const { return seat < pairs ? 2 * seat : seat + pairs; }

  /// In the pairwise tree, the descendants of a member follow it and end here.
  int end_of_subtree(int member) const {
    const int seat = seat_of(member);
    return is_seated(member) ? member_in(seat + (seat == 0 ? seats : seat & -seat)) : member + 1;
  }

  int seats;
  int pairs;
};

enum class TreeShape {
  star,      ///< Combines in rank order.
  pairwise,  ///< Binomial: the fewest steps.
  binary,    ///< No member sends a message more than twice.
  chain,     ///< Nor more than once.
};

constexpr int no_parent = -1;

/// Returns a member's parent, and lists its children in ascending order.
inline int find_relatives(TreeShape shape, int members, int me, std::vector<int>& children) {
  children.clear();
  if (shape == TreeShape::pairwise) {
    const Seating seating(members);
    for (int child = me + 1; child < seating.end_of_subtree(me); child = seating.end_of_subtree(child))
      children.push_back(child);
    if (me == 0) return no_parent;
    const int seat = seating.seat_of(me);
    return seating.member_in(seating.is_seated(me) ? seat & (seat - 1) : seat);
  }
  int fan_out = shape == TreeShape::binary ? 2 : 1;
  if (shape == TreeShape::star) fan_out = members;
  for (int child = me * fan_out + 1; child < members && child <= (me + 1) * fan_out; ++child) children.push_back(child);
  return me == 0 ? no_parent : (me - 1) / fan_out;
}

}  // namespace tacit::collectives
