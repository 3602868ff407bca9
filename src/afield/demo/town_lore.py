"""The words from which a made-up town is built. Any likeness to a real business is chance."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    label: str
    umbrella: str
    share: float  # how common it is, against the others
    price: int
    signs: tuple[str, ...]  # how its names end
    wares: tuple[str, ...]  # what its reviews talk about


_KINDS = """
Pizza | Restaurants | 7 1 | Pizzeria, Pizza Oven, Slice House | margherita, calzone, crust, pepperoni
Italian | Restaurants | 4 2 | Trattoria, Osteria | gnocchi, risotto, lasagna, tiramisu
Burgers | Restaurants | 5 1 | Burger Bar, Patty Shack | cheeseburger, fries, milkshake, sliders
Sandwiches | Restaurants | 4 1 | Deli, Sandwich Shop | pastrami, hoagie, panini, pickles
Barbeque | Restaurants | 3 2 | Smokehouse, Barbecue Pit | brisket, ribs, cornbread, slaw
Breakfast & Brunch | Restaurants | 4 1 | Diner, Griddle | pancakes, omelette, waffles, hash
Steakhouses | Restaurants | 2 4 | Chophouse, Steakhouse | ribeye, sirloin, filet, porterhouse
Seafood | Restaurants | 2 3 | Oyster House, Fish Camp | oysters, chowder, scallops, halibut
French | Restaurants | 2 3 | Bistro, Brasserie | cassoulet, souffle, confit, escargot
Mexican | Restaurants | 6 1 | Taqueria, Cantina | tacos, mole, carnitas, tamales
Peruvian | Restaurants | 1 2 | Cevicheria, Lima Kitchen | ceviche, lomo, anticuchos, causa
Caribbean | Restaurants | 1 2 | Jerk Hut, Island Kitchen | oxtail, plantains, roti, callaloo
Tapas Bars | Restaurants | 1 3 | Tapas, Bodega | croquetas, paella, bravas, chorizo
Chinese | Restaurants | 4 1 | Dumpling House, Wok | dumplings, wontons, bao, duck
Sushi Bars | Restaurants | 3 3 | Sushi, Sushi Counter | nigiri, sashimi, omakase, tempura
Ramen | Restaurants | 2 2 | Ramen, Noodle Bar | tonkotsu, gyoza, broth, chashu
Korean | Restaurants | 2 2 | Korean Grill, Seoul Kitchen | bibimbap, bulgogi, kimchi, japchae
Thai | Restaurants | 3 2 | Thai Kitchen, Thai Garden | larb, satay, massaman, papaya
Vietnamese | Restaurants | 2 1 | Pho House, Saigon Cafe | pho, vermicelli, banh, lemongrass
Indian | Restaurants | 3 2 | Tandoor, Curry House | biryani, naan, dosa, paneer
Ethiopian | Restaurants | 1 2 | Injera House, Ethiopian Table | injera, tibs, kitfo, shiro
Middle Eastern | Restaurants | 2 1 | Mezze, Falafel Stand | falafel, shawarma, hummus, tabbouleh
Greek | Restaurants | 2 2 | Taverna, Souvlaki Grill | gyro, moussaka, spanakopita, baklava
Vegetarian | Restaurants | 2 2 | Greens, Garden Cafe | tempeh, lentils, quinoa, jackfruit
Coffee & Tea | Food | 5 1 | Coffee, Roasters, Tea Room | espresso, latte, cortado, oolong
Bakeries | Food | 3 1 | Bakery, Bakehouse | croissant, sourdough, scones, brioche
Ice Cream & Frozen Yogurt | Food | 2 1 | Creamery, Gelato | sundae, sorbet, cone, scoops
Beer, Wine & Spirits | Food | 1 2 | Bottle Shop, Cellars | bottles, bourbon, vintages, growlers
Pubs | Nightlife | 3 2 | Tavern, Alehouse, Arms | stout, pints, darts, cider
Cocktail Bars | Nightlife | 2 3 | Lounge, Cocktail Room | negroni, martini, daiquiri, julep
Wine Bars | Nightlife | 1 3 | Wine Bar, Enoteca | riesling, pinot, charcuterie, flights
Bookstores | Shopping | 1 2 | Books, Bookshop | paperbacks, poetry, novels, atlases
Thrift Stores | Shopping | 1 1 | Thrift, Second Hand | jackets, records, lamps, crockery
Florists | Shopping | 1 2 | Flowers, Florist | bouquet, tulips, peonies, ferns
Auto Repair | Automotive | 2 2 | Garage, Motor Works | brakes, clutch, alternator, radiator
Tires | Automotive | 1 2 | Tire Shop, Tire & Wheel | alignment, treads, rims, puncture
Hair Salons | Beauty & Spas | 2 2 | Salon, Hair Studio | haircut, highlights, fringe, blowout
Yoga | Active Life | 1 2 | Yoga, Yoga Loft | vinyasa, mats, stretches, breathing
"""  # noqa: E501


def _kind(line: str) -> Kind:
    label, umbrella, numbers, signs, wares = line.split(" | ")
    share, price = map(int, numbers.split())
    return Kind(label, umbrella, share, price, tuple(signs.split(", ")), tuple(wares.split(", ")))


def _words(block: str) -> tuple[str, ...]:
    return tuple(block.split())


# Neighbours in this list are alike, so a place's second kind is the next one along.
KINDS = tuple(map(_kind, _KINDS.strip().splitlines()))

NAME_STARTS = _words("""
Amber Ashen Barefoot Bashful Brass Bright Cobalt Copper Crooked Dancing Dapper Drifting Dusty Early
Emerald Faraway Gilded Hasty Hidden Hollow Humble Idle Indigo Ivory Jolly Kindly Lanky Laughing
Lofty Lopsided Merry Midnight Misty Mossy Nimble Ochre Painted Paper Patient Pewter Plucky Rambling
Restless Roving Russet Saffron Scarlet Seventh Sleepy Slate Spry Stubborn Sunday Tin Twin Velvet
Wandering Whistling Wicker Winter
""")
NAME_ENDS = _words("""
Acorn Anchor Anvil Badger Barge Beacon Bellows Bramble Canoe Comet Compass Cricket Curlew Dormouse
Fiddle Finch Fig Gannet Gecko Hare Heron Ibis Juniper Kestrel Kettle Kite Ladle Lantern Lark Linnet
Magpie Marmot Meadow Minnow Moth Newt Orchard Otter Parasol Pelican Plover Quail Quince Radish
Sparrow Spindle Sundial Tern Thimble Thistle Tortoise Trellis Tugboat Turnip Walrus Weasel Willow
Windmill Wren Yak
""")
TOWNS = _words("""
Larkmouth Fennelby Quillhaven Marrowgate Tansyford Ospreyton Sorrelwick Bramblemere Teaselport
Yarrowfield Cinderholt
""")
QUARTERS = ("", "North ", "East ", "South ", "West ")
STREETS = ("Street", "Lane", "Road", "Wharf", "Row", "Avenue")

# What a place is like, which no category or attribute tells: only its reviews do.
TRAITS = {
    "lively": _words("lively buzzing rowdy festive packed boisterous"),
    "hushed": _words("hushed calm candlelit unhurried peaceful secluded"),
    "homely": _words("homely rustic cosy unfussy neighbourly weathered"),
    "polished": _words("polished sleek elegant modern refined stylish"),
}
FLAVOURS = _words("""
apricot basil cardamom cherry chestnut chipotle cinnamon coconut dill elderflower fennel ginger
hazelnut hibiscus honey horseradish lavender lime mango maple miso nutmeg paprika peach pecan
pistachio plum pomegranate pumpkin rhubarb rosemary sage sesame sumac tamarind tarragon truffle
vanilla walnut yuzu
""")
FIXTURES = _words("""
aquarium armchairs balcony banjo chandelier chessboard courtyard fireplace fountain greenhouse
hammock jukebox mosaic mural parrot piano pinball porch rooftop skylight staircase telescope
terrace typewriter
""")
# From one star to five.
VERDICTS = (
    _words("awful dreadful terrible miserable appalling"),
    _words("disappointing mediocre careless forgettable overpriced"),
    _words("okay decent average passable fine"),
    _words("good solid pleasant enjoyable satisfying"),
    _words("wonderful superb outstanding fantastic perfect"),
)

ABOUT_WARES = (
    "We came here for the {}, as most people seem to.",
    "I asked about the {} and did not have long to wait.",
    "Most of our time and money went on the {}.",
    "If you only have a minute, ask them about the {}.",
)
ABOUT_TRAITS = (
    "The whole place feels {} from the moment you walk in.",
    "It was as {} as ever when we were there.",
    "I would call the room {}, more than anything else.",
)
ABOUT_VERDICTS = (
    "All in all it was {}, and I told them so.",
    "The service was {} from start to finish.",
    "For what we paid, I thought that it was {}.",
)
ABOUT_NOTHING = (
    "I went with {} and {} after we had been to the other side of town.",
    "My friend {} had heard about it from {}, who lives nearby.",
    'We were on our way back from {}, and {} said "why not?"',
    "It took us a while to get there from {} by way of {}.\n",
    "Next time I may bring {}, if {} can spare the car for a day.",
)
SYLLABLES = _words("""
ba bel bri ca cor da del dro el fa fen ga gil ha hol is jo ka kel la lin ma mor na nel or pa pim
quo ra ril sa sel ta tor ul va vin wen yo
""")
