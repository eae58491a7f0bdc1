/** All that the renderer says in its own voice. Assign to it, before anything is drawn, to translate. */
export const words = {
  close: "Close",
  filter: "Filter",
  noMatch: "No matches",
  choice: "Options",
  value: "Value",
  date: "Date",
  time: "Time",
  dateTime: "Date and time",
  load: { image: "Load image", video: "Load video", audio: "Load audio" },
  unavailable: { image: "Image unavailable", video: "Video unavailable", audio: "Audio unavailable" },
  cannotDraw: (component: string) => `${component} cannot be shown here`,
};
