// The slider through the snapshots. Without a script, the page shows the last of them.
"use strict";

function connectSlider(fields, slider) {
  const framesPerSecond = 5;
  const button = fields.querySelector("button");
  const times = slider.parentElement.dataset.times.split(" ");
  let timer = null;

  function show() {
    for (const area of fields.querySelectorAll(".area")) {
      area.querySelectorAll("img").forEach((image, n) => (image.hidden = n !== slider.valueAsNumber));
    }
    const label = `t = ${times[slider.valueAsNumber]}`;
    fields.querySelector("output").textContent = label;
    slider.setAttribute("aria-valuetext", label);
  }

  function advance() {
    slider.valueAsNumber = (slider.valueAsNumber + 1) % times.length;
    show();
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(advance, 1000 / framesPerSecond) : null;
    button.textContent = playing ? "Pause" : "Play";
  }

  slider.addEventListener("input", () => {
    setPlaying(false);
    show();
  });
  button.addEventListener("click", () => setPlaying(timer === null));
  slider.hidden = button.hidden = false;
  show();
}

const snapshotSlider = document.querySelector("#fields input");
if (snapshotSlider) connectSlider(document.getElementById("fields"), snapshotSlider);
