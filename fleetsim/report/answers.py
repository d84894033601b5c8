"""The sentence that opens a result: who wins, by how much, and how sure that is."""

from collections import Counter

from fleetsim.report.wording import (
    OBJECTIVES,
    Summary,
    case_title,
    counted,
    entries_by_case,
    joined,
    number,
    settings_text,
    target_text,
)


def answer(summary: Summary) -> str:
    if summary["kind"] == "run":
        return _run_answer(summary)
    if summary["kind"] == "train":
        return _training_answer(summary)
    if "target" in summary:
        return _target_answer(summary)
    if len(summary["cases"]) == 1:
        return _case_answer(*next(entries_by_case(summary)))
    if summary["kind"] == "sweep":
        return _sweep_answer(summary)
    return _suite_answer(summary) if all(case["suite"] for case in summary["cases"]) else _tally(summary)


def _case_answer(case: Summary, entries: list[Summary]) -> str:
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
    leaders = joined([best, *level])
    if not lead:
        return f"{leaders} are too close to call on {case_title(case)}: {name} about {size}; {close}."
    return f"{leaders} lead on {case_title(case)}, too close to call. {best} has {name} {size}{lead}."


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
    text = f"{counted(best['trucks'], 'truck')} under {joined(level, 'or')}: that is the smallest fleet tried"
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
            *([f"Its lead over {joined(level)} is too close to call."] if level else []),
        ]
    return " ".join(sentences)


def _tally(summary: Summary) -> str:
    verdicts = [case["verdict"] for case in summary["cases"] if case["verdict"]]
    if not any(verdict["against"] for verdict in verdicts):
        return " ".join(_case_answer(*each) for each in entries_by_case(summary))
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
    return joined(parts) + (f"; {close} {'is' if close == 1 else 'are'} too close to call." if close else ".")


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
