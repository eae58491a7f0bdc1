// Model-written replies in Express, with made-up data. Each answers its `request`.

import booking from "./booking.txt";
import feedback from "./feedback.txt";
import flight from "./flight.txt";
import incident from "./incident.txt";
import parcel from "./parcel.txt";
import plans from "./plans.txt";
import recipe from "./recipe.txt";
import sales from "./sales.txt";
import spending from "./spending.txt";
import stays from "./stays.txt";
import stock from "./stock.txt";
import stockRoom from "./stock-room.txt";
import training from "./training.txt";

export interface Example {
  id: string;
  title: string;
  request: string;
  reply: string;
}

export const examples: [Example, ...Example[]] = [
  { id: "sales", title: "Sales dashboard", request: "How are sales this quarter?", reply: sales },
  { id: "booking", title: "Booking form", request: "Book dinner for Friday", reply: booking },
  { id: "incident", title: "Incident report", request: "Why is checkout slow?", reply: incident },
  { id: "plans", title: "Plan comparison", request: "Which plan suits eight people?", reply: plans },
  { id: "stock-room", title: "Stock room", request: "What do we need to reorder?", reply: stockRoom },
  { id: "recipe", title: "Recipe", request: "今夜の簡単な献立は？", reply: recipe },
  { id: "parcel", title: "Parcel tracking", request: "Where is my order?", reply: parcel },
  { id: "spending", title: "Spending", request: "Where did my money go in May?", reply: spending },
  { id: "stock", title: "Share price", request: "Chart the last two weeks", reply: stock },
  { id: "stays", title: "Places to stay", request: "Find a room in Lisbon", reply: stays },
  { id: "training", title: "Training log", request: "How is my training going?", reply: training },
  { id: "flight", title: "Boarding pass", request: "Check me in", reply: flight },
  { id: "feedback", title: "Review form", request: "I want to leave a review", reply: feedback },
];
