#!/usr/bin/env python3
"""Checks a pretrained ResNet-18 layer by layer, with its memory, and the reference against ONNX Runtime.

Downloads timm/resnet18.a1_in1k, and exports it with Debian's PyTorch. Other arguments go to `kcheck run`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from runner import caches_in, execute, install, python_with, run_case

HERE = Path(__file__).resolve().parent
PACKAGES = "numpy==1.26.4 onnx==1.17.0 onnxruntime==1.20.1 safetensors==0.4.5 huggingface_hub==0.26.2"
MOST_BYTES = 2e9

if Path(sys.prefix).name != "resnet":
    install("python3-torchvision")
    python = str(python_with("resnet", *PACKAGES.split()))
    os.execv(python, [python, *sys.argv])

import numpy as np  # noqa: E402
import onnx  # noqa: E402
import onnxruntime  # noqa: E402
from huggingface_hub import hf_hub_download  # noqa: E402
from safetensors.numpy import load_file  # noqa: E402


def export(folder: Path) -> Path:
    """With an example beside it, whose output is ONNX Runtime's."""
    model, weights, example = folder / "resnet18.onnx", folder / "weights.npz", folder / "test_data_set_0"
    np.savez(weights, **load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")))
    subprocess.run(["/usr/bin/python3", HERE / "export_resnet18.py", weights, model], check=True)
    image = np.random.default_rng(1).standard_normal((1, 3, 224, 224), np.float32)
    logits = onnxruntime.InferenceSession(model).run(None, {"image": image})[0]
    example.mkdir()
    onnx.save_tensor(onnx.numpy_helper.from_array(image), example / "input_0.pb")
    onnx.save_tensor(onnx.numpy_helper.from_array(logits), example / "output_0.pb")
    return model


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcheck", type=Path)
    options, others = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = export(folder)
        execute([options.kcheck, "import", model, "--out", folder / "case"])
        theirs = onnx.numpy_helper.to_array(onnx.load_tensor(folder / "test_data_set_0/output_0.pb"))
        difference = np.abs(np.load(folder / "case/outputs/logits.npy") - theirs).max()
        words, cold = others or ["--device", "cpu"], caches_in(folder / "cache")
        ran = run_case(options.kcheck, model, folder / "out", *words, environment=cold, watch_memory=True)
    peak, results = ran.total_bytes, ran.results
    print(ran.output, end="")
    print("chain:", *next(result for result in results if result["test"] == "chain")["details"], sep="\n  ")
    print(f"peak memory: {peak / 1e6:.0f} MB")
    print(f"reference against ONNX Runtime: {difference:.2g} at most; largest logit {abs(theirs).max():.3g}")
    checked = all(result["status"] == "pass" and result["numerics"] == "checked" for result in results)
    return 0 if ran.status == 0 and checked and peak < MOST_BYTES and difference < 1e-4 else 1


if __name__ == "__main__":
    sys.exit(main())
