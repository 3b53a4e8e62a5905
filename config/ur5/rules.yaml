version: 1
mitigations: [park]
rules:
  - id: hot-part
    before: (inspect ?part)
    require: (not (hot ?part))
    because: "{part} is hot enough to ruin the probe."

  - id: fragile-part
    before: (inspect ?part)
    require: (not (fragile ?part))
    verdict: escalate
    because: "The probe could scratch {part}."

  - id: park-afterwards
    after: (inspect ?part)
    eventually: (parked)
    because: "The arm would be left over {part}."
