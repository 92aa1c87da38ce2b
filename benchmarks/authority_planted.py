"""Count the planted experts in each model's top ten, on synthetic scenarios fed to the engine as posts.

python -m benchmarks.authority_planted [--scenarios 50] [--first 0]
"""

import argparse
from collections import Counter, defaultdict

from benchmarks.authority_models import MODELS, TOP, ModelInputs
from trendtop.core import Engine
from trendtop.core.common.hashing import key_of
from trendtop.fixtures.planted_authorities import TOPIC, Role, Scenario, scenario

IMPOSTORS: tuple[Role, ...] = ("celebrity", "general news", "spammer", "ring", "crowd")


def inputs_of(case: Scenario) -> tuple[ModelInputs, dict[int, Role]]:
    """Feed a scenario to an engine, and return its topic and each account key's role."""
    engine = Engine()
    engine.feed(case.events)
    topic = engine.topic_posts(TOPIC)
    assert topic is not None
    return ModelInputs(topic), {key_of(account): role for account, role in case.roles.items()}


def roles_listed(case: Scenario) -> dict[str, Counter[Role]]:
    """Count the roles in each model's top ten."""
    inputs, roles = inputs_of(case)
    return {
        name: Counter(roles[key] for key in inputs.keys(model(inputs)).tolist())
        for name, model in MODELS.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scenarios", type=int, default=50)
    parser.add_argument(
        "--first", type=int, default=0, help="the first seed; the weights were fitted from 1000"
    )
    options = parser.parse_args()
    listed: dict[str, Counter[Role]] = defaultdict(Counter)
    by_kind: dict[str, list[int]] = defaultdict(list)
    for seed in range(options.first, options.first + options.scenarios):
        case = scenario(seed)
        found = roles_listed(case)
        for name, roles in found.items():
            listed[name] += roles
        by_kind[f"{case.capture}, {'with' if case.counts else 'no'} counts"].append(
            found["trendtop"]["expert"]
        )

    print(f"Share of the top ten, over {options.scenarios} synthetic scenarios")
    print(f"{'':24}" + "".join(f"{role:>14}" for role in ("expert", *IMPOSTORS)))
    for name, roles in listed.items():
        shares = [roles[role] / (TOP * options.scenarios) for role in ("expert", *IMPOSTORS)]
        print(f"{name:24}" + "".join(f"{share:14.1%}" for share in shares))
    print("\ntrendtop's experts, by kind of capture")
    for kind, experts in sorted(by_kind.items()):
        share = sum(experts) / (TOP * len(experts))
        print(f"{kind:24}{share:14.1%}   {len(experts)} scenarios, worst {min(experts)} of {TOP}")


if __name__ == "__main__":
    main()
