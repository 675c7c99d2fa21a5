"""Watch a PyTorch loop: a sheet relaxing under gradient descent. python torch_loop.py [FRAME.png]"""

import sys

import fieldscope
import torch

device = "cuda" if torch.cuda.is_available() else "cpu"
brief = len(sys.argv) > 1
axis = torch.linspace(-1, 1, 256, device=device)
target = torch.sin(7 * axis)[:, None] * torch.cos(5 * axis)[None, :]
sheet = torch.randn(256, 256, device=device, requires_grad=True)
optimiser = torch.optim.SGD([sheet], lr=0.02)

with fieldscope.View("sheet", headless=brief) as view:
    step = 0
    while view.show(sheet) and not (brief and step == 100):
        roughness = sheet.diff(dim=0).square().sum() + sheet.diff(dim=1).square().sum()
        loss = roughness + 0.1 * (sheet - target).square().sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        step += 1
    if brief:
        view.save(sys.argv[1])
