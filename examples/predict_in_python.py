"""The plain Python call. Run: python examples/predict_in_python.py"""

from pathlib import Path

import rawmsa_plugin

prediction = rawmsa_plugin.predict(Path(__file__).parent / "data" / "csde.a3m")

print(prediction.sequence)
print(prediction.ss.states)
print("".join("e" if exposed > 0.5 else "b" for _, exposed in prediction.rsa.rsa2))
print(f"effective depth {prediction.provenance[0].effective_depth:.0f}")
for i, j, probability in list(zip(*prediction.contacts.ranked(min_separation=24), strict=True))[:5]:
    print(f"contact {i + 1}-{j + 1} {probability:.2f}")
