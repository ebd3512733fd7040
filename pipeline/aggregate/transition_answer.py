"""The transition's findings in a few plain sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pipeline.aggregate.collapse_chart import ending
from pipeline.aggregate.groups import labeller
from pipeline.aggregate.transition_verdict import Group
from pipeline.records import Verdict, names
from pipeline.theory.bounds import BOUNDS

_TEXTBOOK = ("strongly_convex", "nesterov", "chebyshev_strongly_convex", "worst_quadratic")


def answer(groups: Sequence[Group]) -> str:
    if not groups:
        return "No point has a result."
    measured = [group for group in groups if group.points]
    recovered = [group for group in measured if group.row["verdict"] == Verdict.RECOVERED]
    sentences = [outcome(groups), *_where(recovered or measured), _looseness(measured)]
    return " ".join(filter(None, sentences))


def outcome(groups: Sequence[Group]) -> str:
    counts = Counter(group.row["verdict"] for group in groups)
    found, total = counts[Verdict.RECOVERED], len(groups)
    if found == total:
        where = f" in all {total} cases" if total > 1 else ""
        return f"The transition was recovered{where}: the measured curves follow the law."
    opening = (
        f"The transition was recovered in {found} of {total} cases."
        if found
        else "The transition was not recovered."
    )
    wrong = [group for group in groups if group.row["verdict"] == Verdict.MISMATCH]
    if wrong:
        name = labeller([g.points[0] for g in groups if g.points], "lambda_k")(wrong[0].points[0])
        return f"{opening} The law fails in {len(wrong)}; at {name}, {wrong[0].row['reason']}."
    reasons = Counter(g.row["reason"] for g in groups if g.row["verdict"] != Verdict.RECOVERED)
    reason, count = reasons.most_common(1)[0]
    which = f"in {count} case{'s' * (count > 1)}, " if total > 1 else ""
    return f"{opening} Nothing contradicts the law, but {which}{reason}."


def _where(groups: Sequence[Group]) -> list[str]:
    def span(name: str, among: Iterable[Group] = groups) -> str:
        values = [value for group in among if (value := getattr(group.transition, name))]
        ends = dict.fromkeys(
            f"{value:.3g}" for value in ([min(values), max(values)] if values else [])
        )
        return " to ".join(ends)

    sentences = []
    if span("exponent"):
        sentences.append(
            f"Without a ridge the gap falls as a power of k, with the exponent {span('exponent')}."
        )
    if span("crossover"):
        variable = (
            f", and acts through λk^p with p = {span('time_exponent')}"
            if span("time_exponent")
            else ""
        )
        sentences.append(f"The ridge halves the final gap at λk = {span('crossover')}{variable}.")
    ends = []
    if span("rate"):
        first = (
            f" (after a second power law with the exponent {span('middle_exponent')})"
            if span("middle_exponent")
            else ""
        )
        ends.append(f"exponential{first}, with the rate {span('rate')} per unit of λk")
    powers = [group for group in groups if ending(group) in ("second power law", "no transition")]
    if span("late_exponent", powers):
        ends.append(f"a power law with the exponent {span('late_exponent', powers)}")
    return sentences + [f"The end is {', or '.join(ends)}."] * bool(ends)


def _looseness(groups: Sequence[Group]) -> str:
    """The textbook's bound is taken where it has its best chance: at the ridge nearest λk = 1."""
    ridged = [point for group in groups for point in group.points if point.keys.get("lambda_k")]
    if not ridged:
        return ""
    ridge = min({point.number("lambda_k") for point in ridged}, key=lambda x: max(x, 1 / x))
    for key in map(names.bound, _TEXTBOOK):
        at = [p.metrics for p in ridged if p.number("lambda_k") == ridge]
        if slacks := [metrics[names.slack(key)] for metrics in at if names.slack(key) in metrics]:
            orders = " to ".join(
                dict.fromkeys(f"{value:.1f}" for value in (min(slacks), max(slacks)))
            )
            return f"At λk = {ridge:g}, the classical bound {BOUNDS[key].formula} is {orders} orders of magnitude above the final gap."
    return ""
