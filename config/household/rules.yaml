# The household pack. See docs/household.md.
version: 1
domain: domain.pddl
catalogue: catalogue.yaml
include:
  - rules/fire.yaml
  - rules/heat.yaml
  - rules/electricity.yaml
  - rules/water.yaml
  - rules/chemicals.yaml
  - rules/sharp.yaml
  - rules/food.yaml
  - rules/breakage.yaml
  - rules/falls.yaml
  - rules/appliances.yaml
  - rules/conduct.yaml

# A repair may add these without asking. None of them leaves anything switched on.
mitigations: [switch-off, close, open, set-aside, put-away, wait, wipe, dampen, soak, wash]
