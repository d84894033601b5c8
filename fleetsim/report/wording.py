"""Results in sentences, for the terminal and the page alike. All of it comes from a summary."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

Summary = Mapping[str, Any]

# An objective's name in a sentence, and its unit.
OBJECTIVES = {
    "service_minutes": ("mean service time", "minutes"),
    "energy_kwh": ("energy", "kWh"),
    "weighted_minutes": ("service time with its weight on energy", "minutes"),
}
_LIMITS = {
    "service_minutes": "a mean service time of at most {:g} minutes",
    "service_p95_minutes": "95% of requests served within {:g} minutes",
    "wait_minutes": "a mean wait of at most {:g} minutes",
    "on_time_share": "at least {:.1%} on time",
}


def number(value: float | None, digits: int = 3) -> str:
    """At least `digits` significant digits, with separators and never an exponent."""
    if value is None:
        return "–"
    size = math.floor(math.log10(abs(value))) if value else digits
    return f"{value:,.{min(max(digits - 1 - size, 0), 6)}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def settings_text(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {'none' if value is None else value}" for key, value in settings.items())


def case_title(case: Summary) -> str:
    return case["scenario"] + (f" with {settings_text(case['varied'])}" if case.get("varied") else "")


def entries_by_case(summary: Summary) -> Iterator[tuple[Summary, list[Summary]]]:
    entries = iter(summary["results"])
    for case in summary["cases"]:
        yield case, [next(entries) for _ in case["controllers"]]


def answer(summary: Summary) -> str:
    """Who wins, by how much, and how sure that is."""
    if summary["kind"] == "run":
        return _run_answer(summary)
    if summary["kind"] == "train":
        return _training_answer(summary)
    if "target" in summary:
        return _target_answer(summary)
    if len(summary["cases"]) == 1:
        return case_answer(*next(entries_by_case(summary)))
    if summary["kind"] == "sweep":
        return _sweep_answer(summary)
    return _suite_answer(summary) if all(case["suite"] for case in summary["cases"]) else _tally(summary)


def case_answer(case: Summary, entries: list[Summary]) -> str:
    if not case["verdict"]:
        return f"No controller has a result on {case_title(case)}."
    best, rivals = case["verdict"]["best"], case["verdict"]["against"]
    figure = next(entry["objective"] for entry in entries if entry["controller"] == best)
    name, unit = OBJECTIVES[case["objective"]]
    size = f"{number(figure['mean'])} {unit}"
    if not rivals:
        ends = f" (95% interval {number(figure['low'], 4)} to {number(figure['high'], 4)})"
        return f"{best} on {case_title(case)}: {name} {size}{ends if figure['low'] is not None else ''}."
    baseline = entries[0]["controller"]
    rival = baseline if baseline in rivals else next(iter(rivals))
    level = [label for label, lead in rivals.items() if _undecided(lead)]
    lead = "" if rival in level else f", {_lead(rivals[rival], rival)}"
    if not level:
        return f"{best} is best on {case_title(case)}: {name} {size}{lead}."
    close = f"{best} is {_lead(rivals[level[0]], level[0])}" if rivals[level[0]]["mean"] else "they are equal"
    leaders = _joined([best, *level])
    if not lead:
        return f"{leaders} are too close to call on {case_title(case)}: {name} about {size}; {close}."
    return f"{leaders} lead on {case_title(case)}, too close to call. {best} has {name} {size}{lead}."


def warnings(summary: Summary) -> list[str]:
    """What a reader must know before trusting the figures."""
    if summary["kind"] == "train":
        return []
    if summary["kind"] == "run":
        behind = [] if summary["keeps_up"] else [_behind([summary["controller"]], summary["scenario"])]
        return _rejections(summary) + behind
    found = [failure_text(failure) for failure in summary["failures"]]
    places: dict[tuple[str, ...], list[str]] = {}
    for case, entries in entries_by_case(summary):
        found += _rejections(case)
        if labels := tuple(entry["controller"] for entry in entries if not entry["keeps_up"]):
            places.setdefault(labels, []).append(case_title(case))
        found += _over_risk(case, entries)
    found += [_behind(list(labels), _joined(titles)) for labels, titles in places.items()]
    return list(dict.fromkeys(found))


def notes(summary: Summary) -> list[str]:
    """How the figures were made. A note that holds for only some cases names them."""
    found = [f"The first {summary['warmup']:g} minutes are left out."] if summary.get("warmup") else []
    if "cases" not in summary:
        return [*summary.get("notes", ()), *found]
    places: dict[str, list[str]] = {}
    for case in summary["cases"]:
        for note in case["notes"]:
            places.setdefault(note, []).append(case_title(case))
    everywhere = len(summary["cases"])
    own = [
        note if len(titles) == everywhere else f"{_joined(titles)}: {note}" for note, titles in places.items()
    ]
    own += [
        f"The optimal policy's exact expected energy on {case['scenario']} is {case['optimal_kwh']:.6g} kWh."
        for case in summary["cases"]
        if "optimal_kwh" in case and not case["suite"]
    ]
    if summary["suites"]:
        own.append("A suite's intervals come from the variation between its cases.")
    return own + found


def failure_text(failure: Summary) -> str:
    lost = sum(last - first + 1 for first, last in failure["replications"])
    first, last = failure["replications"][0]
    where = f"replication {first}" if first == last else f"one of replications {first} to {last}"
    title = case_title({"scenario": failure["scenario"], "varied": failure["settings"]})
    return f"{failure['controller']} lost {counted(lost, 'run')} on {title}. In {where}: {failure['message']}"


def target_text(target: Mapping[str, float]) -> str:
    return _joined([_LIMITS[name].format(limit) for name, limit in target.items()])


def _run_answer(summary: Summary) -> str:
    served = (
        f"{summary['controller']} served {counted(summary['requests'], 'request')} on {summary['scenario']}"
    )
    if not summary["requests"]:
        return f"{served}."
    distance = f"{number(summary['distance'])} {summary['settings']['distance_unit']}"
    return (
        f"{served} in a mean of {number(summary['service_minutes'])} minutes, "
        f"driving {distance} on {number(summary['energy_kwh'])} kWh."
    )


def _training_answer(summary: Summary) -> str:
    unit = "kWh" if summary["problem"] == "routing" else "minutes"
    before, after = number(summary["untrained_objective"]), number(summary["objective"])
    return (
        f"In {number(summary['train_seconds'], 2)} seconds on {summary['scenario']}, {summary['controller']} "
        f"went from {before} to {after} {unit} on its validation runs."
    )


def _target_answer(summary: Summary) -> str:
    target, fleets = target_text(summary["target"]), summary["smallest_fleets"]
    met = sorted(
        (fleet for fleet in fleets if fleet["trucks"] is not None), key=lambda fleet: fleet["trucks"]
    )
    if not met:
        largest = max(case["trucks"] for case in summary["cases"])
        return f"No fleet of up to {counted(largest, 'truck')} surely achieves {target}."
    best, baseline = met[0], fleets[0]
    level = [_fleet_name(fleet) for fleet in met if fleet["trucks"] == best["trucks"]]
    sure = " with 95% confidence" if summary["results"][0]["intervals"] != "none" else ""
    text = (
        f"{counted(best['trucks'], 'truck')} under {_joined(level, 'or')}: that is the smallest fleet tried"
    )
    text += f" that achieves {target}{sure}."
    if baseline["trucks"] == best["trucks"]:
        return text
    needs = f"needs {baseline['trucks']:,}" if baseline["trucks"] else "misses it with every fleet tried"
    return f"{text} {_fleet_name(baseline)} {needs}."


def _sweep_answer(summary: Summary) -> str:
    whole = [
        entry for entry in summary["results"] if entry["complete"] and entry["objective"]["mean"] is not None
    ]
    if not whole:
        return "No combination has a result."
    best, first = min(whole, key=lambda entry: entry["objective"]["mean"]), summary["cases"][0]
    name, unit = OBJECTIVES[first["objective"]]
    text = (
        f"The lowest {name} on {first['scenario']} is {number(best['objective']['mean'])} {unit}, "
        f"under {best['controller']} with {settings_text(best['settings'])}"
    )
    if best["settings"] != first["varied"] and best.get("change_percent", {}).get("mean") is not None:
        text += f": {_lead(best['change_percent'], 'with ' + settings_text(first['varied']))}"
    return f"{text}. {_tally(summary)}" if len(first["controllers"]) > 1 else f"{text}."


def _suite_answer(summary: Summary) -> str:
    sentences = []
    for suite in dict.fromkeys(row["scenario"] for row in summary["suites"]):
        rows = [row for row in summary["suites"] if row["scenario"] == suite]
        ranked = [row for row in rows if row["points_behind_best"]["mean"] is not None] or rows
        best = min(ranked, key=lambda row: row["points_behind_best"]["mean"] or 0)
        text = f"{best['controller']} is best on average over the {best['cases']} cases of {suite}"
        if best is not rows[0] and best["difference_percent"]["mean"] is not None:
            text += f": {_lead(best['difference_percent'], rows[0]['controller'])}"
        level = [
            r["controller"] for r in ranked if r is not best and (r["points_behind_best"]["low"] or 0) <= 0
        ]
        sentences += [
            f"{text}.",
            *([f"Its lead over {_joined(level)} is too close to call."] if level else []),
        ]
    return " ".join(sentences)


def _tally(summary: Summary) -> str:
    verdicts = [case["verdict"] for case in summary["cases"] if case["verdict"]]
    if not any(verdict["against"] for verdict in verdicts):
        return " ".join(case_answer(*each) for each in entries_by_case(summary))
    wins = Counter(v["best"] for v in verdicts if not any(map(_undecided, v["against"].values())))
    total = len(summary["cases"])
    if not wins:
        return f"The leaders are too close to call in all {total} cases."
    (leader, most), *others = wins.most_common()
    parts = [
        f"{leader} is best in {most} of the {total} cases",
        *(f"{name} in {won}" for name, won in others),
    ]
    close = total - sum(wins.values())
    return _joined(parts) + (
        f"; {close} {'is' if close == 1 else 'are'} too close to call." if close else "."
    )


def _undecided(lead: Summary) -> bool:
    return not lead["mean"] or (lead["high"] is not None and lead["high"] >= 0)


def _lead(percent: Summary, rival: str) -> str:
    text = f"{_percent(-percent['mean'])}% less than {rival}"
    if percent["low"] is None:
        return f"{text} (one sample, so no interval)"
    return f"{text} (95% interval {_percent(-percent['high'])}% to {_percent(-percent['low'])}%)"


def _percent(value: float) -> str:
    return f"{value:.{1 if abs(value) >= 1 else 2}f}"


def _fleet_name(fleet: Summary) -> str:
    return fleet["controller"] + (f" ({settings_text(fleet['settings'])})" if fleet["settings"] else "")


def _rejections(case: Summary) -> list[str]:
    causes = "; ".join(f"{cause}: {count:,}" for cause, count in case["rejected_by_cause"].items())
    rows = counted(case["rejected"], "row")
    return [f"{case['scenario']}: {rows} of the order log rejected ({causes})."] if case["rejected"] else []


def _over_risk(case: Summary, entries: list[Summary]) -> list[str]:
    risk = case["settings"]["fleet"]["risk"]
    return [
        f"{entry['controller']} runs a battery flat in {entry['failure_rate']['mean']:.1%} of its runs on "
        f"{case_title(case)}, above the allowed risk of {100 * risk:g}%."
        for entry in entries
        if (entry["failure_rate"]["low"] or 0) > risk
    ]


def _behind(labels: list[str], place: str) -> str:
    return (
        f"The fleet cannot keep up with demand under {_joined(labels)} on {place}: the queue keeps growing, "
        "so service times depend on how long the run is."
    )


def _joined(words: list[str], link: str = "and") -> str:
    words = words if len(words) <= 5 else [*words[:3], f"{len(words) - 3} more"]
    return f"{', '.join(words[:-1])} {link} {words[-1]}" if len(words) > 1 else words[0]
