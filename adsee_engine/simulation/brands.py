"""The made-up advertisers of the demo."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Brand:
    category: str
    name: str
    dark: str
    light: str
    accent: str
    action: str
    offers: tuple[str, ...]
    headlines: tuple[str, ...]


# fmt: off
BRANDS = (
    Brand(
        "Travel", "Demo Travel", "#0b3954", "#e6f4f7", "#ffb703", "Find a trip",
        ("Free changes on every fare", "Weekends from 89", "Small groups, local guides"),
        ("Wake up somewhere new", "Your long weekend is calling", "Take the scenic way home",
         "Pack light, stay longer", "The coast is close by", "Go before the crowds do"),
    ),
    Brand(
        "Finance", "Demo Savings", "#123d2f", "#edf6ee", "#b5e48c", "Open an account",
        ("No monthly fees", "Set up in five minutes", "Advice from a real person"),
        ("Money that keeps up", "Save without thinking", "Plan the good years",
         "A calmer way to bank", "Know where it all goes", "Start small, finish strong"),
    ),
    Brand(
        "Health", "Demo Health", "#3d2c8d", "#f1eefc", "#7ee8d4", "Book a visit",
        ("Evening and weekend slots", "First visit free", "Answers the same day"),
        ("Feel like yourself again", "See a doctor today", "Sleep better this week",
         "Care that fits your day", "A check-up without the wait", "Good habits, gently built"),
    ),
    Brand(
        "Education", "Demo Courses", "#1d3557", "#fdf6e9", "#f4a261", "Start learning",
        ("Ten minutes a day", "Your first month is free", "Live classes every week"),
        ("Speak Spanish by summer", "Learn the skill they ask for", "It is not too late to start",
         "Your next job starts here", "Study on your own schedule", "From curious to qualified"),
    ),
    Brand(
        "Beauty", "Demo Skincare", "#6d2e46", "#fdf0ee", "#ffc2b4", "Shop the range",
        ("Free samples with every order", "Refills cost a third less", "Made for sensitive skin"),
        ("Three steps, every morning", "Skin that feels rested", "Less in the bottle, more for you",
         "Made for your kind of day", "Glow through the winter", "Keep it simple"),
    ),
    Brand(
        "Software", "Demo Office", "#22223b", "#f2f3f8", "#8ecae6", "Try it free",
        ("No card needed", "Free for teams of five", "Works with the tools you have"),
        ("Finish work on time", "Fewer meetings, more done", "Invoices that send themselves",
         "Your whole team, one page", "Close the books in a day", "Get your Fridays back"),
    ),
)
# fmt: on
