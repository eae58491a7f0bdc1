import type { AnyComponent } from "../component.ts";
import { Button } from "./button.ts";
import { ChoicePicker } from "./choice-picker.ts";
import { AudioPlayer, Icon, Image, Video } from "./content.ts";
import { DateTimeInput } from "./date-time-input.ts";
import { CheckBox, Slider, TextField } from "./inputs.ts";
import { Card, Column, Divider, List, Row } from "./layout.ts";
import { Modal } from "./modal.ts";
import { Tabs } from "./tabs.ts";
import { Text } from "./text.ts";

// biome-ignore format: one line a kind
export const basicComponents: Record<string, AnyComponent> = {
  Text, Image, Icon, Video, AudioPlayer,
  Row, Column, List, Card, Tabs, Modal, Divider,
  Button, TextField, CheckBox, ChoicePicker, Slider, DateTimeInput,
};
